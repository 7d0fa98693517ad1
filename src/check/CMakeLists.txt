warpbox_folder(check PARTS race diagnosis atomics streams memory faults tsan USES base ptx machine)
