warpbox_folder(trace PARTS touches USES ptx machine)
