# find_package(warpbox) offers:
#   warpbox_add_executable()  builds a CUDA program; see WarpboxFunctions.cmake
#   warpbox::warpbox          the library behind <warpbox/gpu.h>
#   warpbox::runtime          the CUDA runtime API and its headers, for plain C and C++
#   warpbox::command          the `warpbox` program
get_filename_component(warpbox_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)

if(NOT TARGET warpbox::warpbox)
  add_library(warpbox::warpbox SHARED IMPORTED)
  set_target_properties(warpbox::warpbox PROPERTIES
                        IMPORTED_LOCATION "${warpbox_PREFIX}/lib/libwarpbox.so"
                        INTERFACE_INCLUDE_DIRECTORIES "${warpbox_PREFIX}/include"
                        INTERFACE_COMPILE_FEATURES cxx_std_20)

  add_library(warpbox::runtime SHARED IMPORTED)
  set_target_properties(warpbox::runtime PROPERTIES
                        IMPORTED_LOCATION "${warpbox_PREFIX}/lib/libwarpbox_runtime.so"
                        INTERFACE_INCLUDE_DIRECTORIES "${warpbox_PREFIX}/include/cuda")

  add_executable(warpbox::command IMPORTED)
  set_target_properties(warpbox::command PROPERTIES
                        IMPORTED_LOCATION "${warpbox_PREFIX}/bin/warpbox")
endif()

include("${CMAKE_CURRENT_LIST_DIR}/WarpboxFunctions.cmake")
