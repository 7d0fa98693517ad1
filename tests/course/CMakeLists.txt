warpbox_tests(course LABEL product USES base compile course report
              LIBRARIES warpbox_course nlohmann_json::nlohmann_json)
add_dependencies(test_course warpbox_command labs)
