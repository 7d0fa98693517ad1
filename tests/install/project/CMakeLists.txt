# A user's project, which scripts/check-install builds against an installed warpbox.
cmake_minimum_required(VERSION 3.22)
project(uses_warpbox CXX)
find_package(warpbox 0.1 REQUIRED)

warpbox_add_executable(add_atomically add.cu)
target_compile_definitions(add_atomically PRIVATE ATOMIC UNUSED=1)

warpbox_add_executable(add_sanitized add.cu SANITIZE_THREAD)

add_executable(use_library use_library.cpp)
target_link_libraries(use_library PRIVATE warpbox::warpbox)
