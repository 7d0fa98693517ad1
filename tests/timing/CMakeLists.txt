warpbox_tests(timing LABEL product)
