// The least that can run a decoded kernel: one warp, flat memory and no time.
#pragma once

#include <string>
#include <vector>

#include "ptx/load.h"

namespace warpbox::ptx::test {

/// Each lane has this many 64-bit words of memory.
inline constexpr unsigned kWords = 16;
using Memory = std::array<std::array<std::uint64_t, kWords>, kWarpSize>;

/// A kernel `k(data, n)` around `body`. It has the registers %h<16>, %r<16>, %d<16> and %p<16> of
/// 16, 32, 64 and 1 bits, the thread's index in %lane, and the address of its words in %mine.
std::string kernel_around(const std::string& body, const std::string& declarations = "");

/// Loads the text and verifies the program.
Program load(const std::string& text, const LoadOptions& options = {});

struct Outcome {
  Memory memory;
  LaneMask divided_by_zero = 0;
  std::vector<LaneMask> barriers;  ///< The lanes that were together at each barrier.
};

/// Runs the last kernel with n = 5. Lanes at the lowest PC go first, as in the machine.
Outcome run(const Program& program, const Memory& memory = {});

/// The handler sets that this processor can run.
std::vector<HandlerSet> handler_sets();

}  // namespace warpbox::ptx::test
