warpbox_tests(conformance LABEL product USES base compile)
add_dependencies(test_conformance warpbox_command)
