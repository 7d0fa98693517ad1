warpbox_tests(defects LABEL product LIBRARIES nlohmann_json::nlohmann_json)
add_dependencies(test_defects warpbox_command)
