warpbox_tests(profile LABEL product USES machine)
add_dependencies(test_profile warpbox_command)
