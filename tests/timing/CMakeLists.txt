warpbox_tests(timing LABEL product)
add_dependencies(test_timing warpbox_command)
