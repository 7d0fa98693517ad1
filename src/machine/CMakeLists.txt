warpbox_folder(machine USES ptx LIBRARIES Boost::thread Threads::Threads)
target_link_libraries(warpbox_machine PRIVATE tomlplusplus::tomlplusplus)

file(GLOB profiles CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/profiles/*.toml)
warpbox_embed(warpbox_machine profiles ${profiles})
