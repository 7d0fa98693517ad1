warpbox_folder(trace USES machine)
