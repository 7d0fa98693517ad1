warpbox_tests(helps LABEL product)
add_dependencies(test_helps warpbox_command)
