warpbox_tests(docs LABEL product)
add_dependencies(test_docs warpbox_command)
