warpbox_folder(machine USES ptx LIBRARIES Boost::thread Threads::Threads)
target_link_libraries(warpbox_machine PRIVATE tomlplusplus::tomlplusplus)
# Without this, a prefetch for writing only fetches a copy to read. Old processors ignore it.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  target_compile_options(warpbox_machine PRIVATE -mprfchw)
endif()

file(GLOB profiles CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/profiles/*.toml)
warpbox_embed(warpbox_machine profiles ${profiles})
