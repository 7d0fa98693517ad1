warpbox_folder(check PARTS race diagnosis streams memory faults tsan USES base ptx machine)
