// The part of a loop that decides whether a thread leaves it: a backward slice from its exits.
//
// An instruction is in the slice if one that is reads its result, or if it is a branch that decides
// which of them runs next. All else, such as a sum or a count of tries, may change for ever and end
// nothing.
#pragma once

#include <map>
#include <set>

#include "machine/schedule/warp_watch.h"

namespace warpbox::machine {

/// How much of a store or an atomic matters to those who wait for memory to change.
enum class WriteMatters : std::uint8_t {
  No,     ///< It cannot reach what they read.
  Place,  ///< Whether it runs, and its address.
  Value,  ///< Also what it writes.
};

struct LoopSlice {
  using Row = std::pair<ptx::Bank, std::uint32_t>;

  /// The registers that the slice needs before each instruction, from the loop's first on.
  std::vector<std::set<Row>> needs;
  std::vector<std::uint32_t> reads;  ///< Its loads and atomics, as indices into Program::code.
  bool has_exit = false;
  bool is_opaque = false;      ///< It makes calls, or an exit depends on the clock or the heap.
  bool crosses_lanes = false;  ///< An exit depends on a vote or a shuffle.
  bool carries_state = false;  ///< It computes a register from what the round before left there.
};

/// `loop` must end in a backward branch. `writes` is by index into Program::code.
LoopSlice slice_loop(const ptx::Program& program, CodeRange loop,
                     const std::map<std::uint32_t, WriteMatters>& writes = {});

}  // namespace warpbox::machine
