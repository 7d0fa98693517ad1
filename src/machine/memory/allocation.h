// One piece of global memory.
#pragma once

#include <warpbox/gpu.h>

#include <cstddef>
#include <vector>

namespace warpbox::machine {

inline constexpr std::uint32_t kLineBytes = 128, kSectorBytes = 32;

/// The record outlives the memory, so that a stale pointer can still be explained.
struct Allocation : AllocationInfo {
  std::uint32_t id = 0;  ///< Counts up from 0, and is not reused.
  /// Where it lies for the caches. Host addresses change from run to run; this does not.
  std::uint64_t physical = 0;
  /// The last run in which no observer wanted to hear of plain loads from it.
  std::uint64_t unwatched_in = 0;
  std::byte* data = nullptr;
  bool owns_data = false;         ///< False for host memory that is only mapped.
  bool unfilled = false;          ///< Not yet filled with the pattern of fresh memory.
  std::vector<bool> saved_pages;  ///< Since the checkpoint; empty until the first write.

  bool holds(DevicePointer address, std::uint64_t bytes) const {
    return address - base <= size && bytes <= size - (address - base);
  }
  /// The offset of a cache line's first byte. It wraps below zero at a ragged start.
  std::uint64_t line_start(std::uint64_t line) const { return line * kLineBytes - physical; }
};

}  // namespace warpbox::machine
