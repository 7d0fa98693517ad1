warpbox_tests(debug LABEL product USES base compile debug)
