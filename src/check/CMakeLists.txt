warpbox_folder(check PARTS race streams memory tsan USES base ptx machine)
