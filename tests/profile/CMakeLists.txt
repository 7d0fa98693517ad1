warpbox_tests(profile LABEL product USES profile)
add_dependencies(test_profile warpbox_command)
