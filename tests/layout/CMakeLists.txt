warpbox_tests(layout LABEL product)
target_compile_definitions(test_layout PRIVATE WARPBOX_CMAKE="${CMAKE_COMMAND}")
