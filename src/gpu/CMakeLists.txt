warpbox_folder(gpu USES base profile ptx machine check trace LIBRARIES Boost::program_options)
