warpbox_folder(gpu USES base profile ptx machine plain check explain trace LIBRARIES Boost::program_options)
