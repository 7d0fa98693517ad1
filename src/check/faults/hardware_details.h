// The details of what works here and may fail on a GPU. See check/mistake.h.
#pragma once

#include <cstdint>
#include <string>

namespace warpbox::check {

/// The first place is the barrier, and the second the branch at which some threads go round it.
struct SkippedBarrier {
  bool leaves_loop = false;
};

struct DeepRecursion {
  std::uint64_t calls = 0, stack_bytes = 0;
};

/// Has one or the other.
struct UnprintableCall {
  std::string conversion;
  std::uint64_t arguments = 0;
};

}  // namespace warpbox::check
