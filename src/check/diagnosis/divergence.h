// Finds the code that only some threads of a block may run, which is no place for a barrier.
//
// A value varies if it comes from the thread's index, and a branch on such a value diverges. Code
// is laid out so that the sides of a branch, and the body of a loop, are unbroken ranges.
#pragma once

#include "ptx/program.h"

namespace warpbox::check {

struct DivergentRegion {
  std::uint32_t begin = 0, end = 0;  ///< In Program::code. The threads meet again at `end`.
  std::uint32_t branch = 0;
  bool is_loop = false;  ///< Threads may differ in how many rounds they make.

  bool holds(std::uint32_t pc) const { return begin <= pc && pc < end; }
};

std::vector<DivergentRegion> divergent_regions(const ptx::Program& program,
                                               const ptx::Function& function);

}  // namespace warpbox::check
