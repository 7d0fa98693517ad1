warpbox_tests(findings LABEL product)
add_dependencies(test_findings warpbox_command)
