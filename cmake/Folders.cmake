# Each folder under src/ is a target that sees only the headers of the folders it declares.

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    -fno-semantic-interposition $<$<BOOL:${WARPBOX_WERROR}>:-Werror>)
if(WARPBOX_SANITIZE)
  add_compile_options(-fsanitize=${WARPBOX_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${WARPBOX_SANITIZE})
endif()

# warpbox_folder(NAME [USES folder...] [LIBRARIES target...]) makes warpbox_NAME from the
# sources of the current folder.
function(warpbox_folder name)
  cmake_parse_arguments(ARG "" "" "USES;LIBRARIES" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(warpbox_${name} OBJECT ${sources})

  # "NAME/file.h" resolves through a link that only declared users have on their path.
  set(layer ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${layer})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${layer}/${name} SYMBOLIC)
  target_include_directories(warpbox_${name} PUBLIC ${layer} ${PROJECT_SOURCE_DIR}/include)

  list(TRANSFORM ARG_USES PREPEND warpbox_)
  target_link_libraries(warpbox_${name} PUBLIC ${ARG_USES} fmt::fmt ${ARG_LIBRARIES})
endfunction()

# warpbox_tests(NAME LABEL label [USES folder...] [LIBRARIES target...]) makes the doctest
# program test_NAME from the sources of the current folder. The label `emulator` marks suites
# that also run under the sanitizers.
function(warpbox_tests name)
  cmake_parse_arguments(ARG "" "LABEL" "USES;LIBRARIES" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  set_target_properties(test_${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  # Tests spend their time in the library; optimising them only slows the build.
  target_compile_options(test_${name} PRIVATE -O0)
  foreach(folder ${ARG_USES})
    target_include_directories(test_${name} PRIVATE ${PROJECT_BINARY_DIR}/layers/${folder})
  endforeach()
  target_link_libraries(test_${name} PRIVATE warpbox_test_main ${ARG_LIBRARIES})
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES LABELS "${ARG_LABEL}" TIMEOUT 900)
  if(ARG_LABEL STREQUAL "emulator")
    add_dependencies(emulator_tests test_${name})
  endif()
endfunction()
