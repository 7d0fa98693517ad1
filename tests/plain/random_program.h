// Seeded random kernels in which two to four threads make a few accesses each to a few words.
#pragma once

#include <warpbox/gpu.h>

namespace warpbox::testing {

/// The kernel is `k(int* v)`. Its threads use `v[0]` to `v[7]`, and leave what they read after
/// those.
struct RandomProgram {
  std::string ptx;
  LaunchConfig config;
};

RandomProgram random_program(std::uint64_t seed);

}  // namespace warpbox::testing
