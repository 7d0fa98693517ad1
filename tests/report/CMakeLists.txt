warpbox_tests(report LABEL product USES base report LIBRARIES nlohmann_json::nlohmann_json)
