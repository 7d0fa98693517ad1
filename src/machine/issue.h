// One instruction on its way through an SM. Every part of the machine works on this.
#pragma once

#include "machine/sm.h"

namespace warpbox::machine {

struct Issue {
  Sm& sm;
  Warp& warp;
  ptx::Lanes lanes;  ///< Those of the warp's first group.
  const PlannedInstruction* at;
  /// Only timing/ moves this on. The rest just put it on faults and events.
  std::uint64_t now;
  /// When this warp got the scheduler. Other warps may yet issue between then and `now`.
  std::uint64_t turn_start;

  const LaunchContext& launch() const { return *sm.launch; }
  const ptx::Instruction& instruction() const { return *at->instruction; }
  const PlannedInstruction& planned() const { return *at; }
  /// Whether it is a load that L1 may serve.
  bool uses_l1() const {
    return instruction().is_plain_load() && launch().use_l1 && !instruction().bypass_l1;
  }
  std::uint32_t pc() const { return at->pc; }
  Position position(unsigned lane) const { return {.who = warp.id, .lane = lane, .pc = pc()}; }
};

/// What an instruction did beyond changing registers and memory. Time and the schedule answer it.
struct Effects {
  bool moved = false;  ///< The group has left for somewhere, or waits, and its `pc` says where.
  bool branched = false;
  bool exited = false;
  bool released_barrier = false;  ///< Every warp of the block can go on.
  bool trapped = false;
  bool accessed = false;    ///< It was a load, store or atomic,
  bool local = false;       ///< of the thread's own stack,
  bool read_stale = false;  ///< or one that L1 served with an old value.
  std::optional<std::uint32_t> sleep_nanoseconds;
};

}  // namespace warpbox::machine
