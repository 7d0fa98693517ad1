warpbox_folder(check USES machine)
