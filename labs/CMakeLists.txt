# Every folder labNN_name becomes the numbered executable bin/labNN_name, and a plug-in with its
# tests for the grader.
option(WARPBOX_LABS_TSAN "Build the numbered executables with ThreadSanitizer" OFF)

add_custom_target(labs)
file(GLOB manifests CONFIGURE_DEPENDS lab*/lab.toml)
foreach(manifest ${manifests})
  cmake_path(GET manifest PARENT_PATH folder)
  cmake_path(GET folder FILENAME lab)

  add_library(${lab}_tests MODULE ${folder}/test.cpp)
  target_include_directories(${lab}_tests PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${lab}_tests PRIVATE doctest::doctest)
  # Tests spend their time in the emulator; optimising them only slows the build.
  target_compile_options(${lab}_tests PRIVATE -O0)
  set_target_properties(${lab}_tests PROPERTIES PREFIX "" OUTPUT_NAME ${lab}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpbox/labs)
  install(TARGETS ${lab}_tests DESTINATION lib/warpbox/labs)
  add_dependencies(labs ${lab}_tests)
endforeach()
