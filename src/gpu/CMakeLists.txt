warpbox_folder(gpu USES ptx machine check trace LIBRARIES Boost::program_options)
