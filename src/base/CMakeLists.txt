warpbox_folder(base)
