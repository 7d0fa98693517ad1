warpbox_tests(report LABEL product USES report LIBRARIES nlohmann_json::nlohmann_json)
