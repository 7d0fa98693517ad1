warpbox_tests(compile LABEL product USES base compile)
add_dependencies(test_compile warpbox_command)
set_tests_properties(compile PROPERTIES ENVIRONMENT WARPBOX_CACHE_DIR=${PROJECT_BINARY_DIR}/cache)
