warpbox_folder(trace USES ptx machine)
