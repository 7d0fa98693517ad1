warpbox_folder(gpu USES base profile ptx machine check explain trace LIBRARIES Boost::program_options)
