// All that the threads of a warp hold: where each is in the code, and its registers.
#pragma once

#include <algorithm>
#include <vector>

#include "machine/events.h"

namespace warpbox::machine {

/// Where a function's registers and local memory start, in bytes.
struct Frame {
  std::uint32_t function = 0;
  std::uint32_t call_pc = 0;  ///< The call that made it.
  std::uint32_t narrow = 0, wide = 0, predicates = 0, local = 0;
  std::uint32_t gpu_stack = 0;  ///< About how much stack recursion has taken so far on a real GPU.

  bool operator==(const Frame&) const = default;
};

/// The frame for a call of `callee` from `caller`, whose own is `outer`.
inline Frame frame_after(const Frame& outer, const ptx::Function& caller, std::uint32_t callee,
                         std::uint32_t call_pc) {
  return {.function = callee,
          .call_pc = call_pc,
          .narrow = outer.narrow + caller.narrow_rows * ptx::kNarrowRowBytes,
          .wide = outer.wide + caller.wide_rows * ptx::kWideRowBytes,
          .predicates = outer.predicates + caller.predicates * ptx::kPredicateBytes,
          .local = outer.local + caller.local_bytes};
}

enum class Wait : std::uint8_t { None, Barrier, WarpSync };

/// Lanes that are at the same instruction of the same call.
struct Group {
  LaneMask lanes = 0;
  std::uint32_t pc = 0;
  Wait wait = Wait::None;
  bool yielded = false;
  std::vector<Frame> calls;  ///< Empty in the kernel itself.
  /// Lanes that have all gone the same way since they last waited for each other. Any others in the
  /// group have only happened to catch up, which CUDA does not promise.
  LaneMask together = kAllLanes;

  bool operator==(const Group& other) const {
    return lanes == other.lanes && pc == other.pc && wait == other.wait &&
           yielded == other.yielded && calls == other.calls;
  }
};

/// Where the group's registers start.
inline Frame frame_of(const Group& group) {
  return group.calls.empty() ? Frame{} : group.calls.back();
}

/// Bytes on a boundary that suits vector instructions.
struct RowStorage {
  struct alignas(64) Chunk {
    std::array<std::byte, 64> bytes;
  };
  std::vector<Chunk> chunks;

  std::byte* data() { return reinterpret_cast<std::byte*>(chunks.data()); }
  std::size_t size() const { return chunks.size() * sizeof(Chunk); }
  /// Keeps the contents; new bytes are zero.
  void grow(std::size_t bytes) {
    if (bytes > size()) chunks.resize((bytes + sizeof(Chunk) - 1) / sizeof(Chunk));
  }
  /// Makes it this many bytes, all zero.
  void clear(std::size_t bytes) {
    chunks.resize((bytes + sizeof(Chunk) - 1) / sizeof(Chunk));
    std::fill_n(data(), size(), std::byte{});
  }
};

/// All that decides what a warp does next, given the same memory.
struct ThreadState {
  std::vector<Group> groups;     ///< The first is the one that runs, if any can.
  std::uint32_t laps_apart = 0;  ///< Laps since its lanes were last all together.
  RowStorage predicates, narrow, wide;
};

}  // namespace warpbox::machine
