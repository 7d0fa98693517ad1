warpbox_folder(profile USES base LIBRARIES tomlplusplus::tomlplusplus)

file(GLOB profiles CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/profiles/*.toml)
warpbox_embed(warpbox_profile profiles ${profiles})
