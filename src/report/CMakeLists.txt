warpbox_folder(report USES base profile)
target_link_libraries(warpbox_report PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(warpbox_report PRIVATE WARPBOX_VERSION="${PROJECT_VERSION}")

file(GLOB page CONFIGURE_DEPENDS page/*.html page/*.css page/*.js)
warpbox_embed(warpbox_report page ${page})
