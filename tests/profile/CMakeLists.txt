warpbox_tests(profile LABEL product USES machine)
