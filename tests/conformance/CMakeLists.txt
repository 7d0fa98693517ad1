warpbox_tests(conformance LABEL product USES compile)
add_dependencies(test_conformance warpbox_command)
