// A race as the checker records it, before it is put into words.
#pragma once

#include "machine/fault.h"

namespace warpbox::check {

/// In order of how much they have to tell: a pair of lines is reported under its last one.
enum class Hazard : std::uint8_t {
  // Warnings: wrong by the rules, but today's hardware gets them right.
  WarpSynchronous,  ///< Lanes exchange values through volatile shared memory without __syncwarp.
  MixedSizes,       ///< Both accesses are strong, but of different sizes.
  MissingAcquire,   ///< All is in place but the second thread's fence.
  // Errors.
  VolatileUpdate,  ///< A volatile read-modify-write, which is no race formally and loses updates.
  StaleRead,       ///< The second thread's fence is missing, and it did read an old value.
  NarrowScope,     ///< Both are strong, but one is only meant for its own block.
  Unordered,
};

enum class Distance : std::uint8_t { SameWarp, SameBlock, OtherBlock };

/// All racing accesses by one pair of instructions, with the most distant pair of threads seen.
struct Race {
  Hazard hazard = Hazard::Unordered;
  Distance distance = Distance::SameWarp;
  machine::Position earlier, later;
  const machine::Allocation* allocation = nullptr;  ///< Null for shared memory.
  std::uint32_t shared_variable = 0;
  std::uint64_t offset = 0;  ///< Of the later access.
  std::uint32_t bytes = 0;
  std::uint64_t cycle = 0;
  std::uint64_t count = 0;
  bool settled = false;  ///< Later accesses went unchecked, so the count is a lower bound.
};

}  // namespace warpbox::check
