warpbox_tests(release LABEL product LIBRARIES nlohmann_json::nlohmann_json)
add_dependencies(test_release warpbox_command labs)
