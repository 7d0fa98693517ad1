// Finding loops that never end, though registers or memory keep changing.
//
// A thread that has gone round its loop, and is back at the same instruction with the same values
// in the loop's slice (loop_slice.h), goes round for ever unless memory that the slice reads
// changes. So accesses are traced, and each write that could reach such memory joins the slice of
// its own loop: then it too repeats, and what it has not changed yet it never will. The launch is
// stuck when every thread is in such a loop, or has been blocked all the while.
//
// The search only looks, between epochs, so it changes no cycle. It starts with a single warp,
// which in most long launches is as far as it gets.
#pragma once

#include "machine/issue.h"
#include "machine/schedule/loop_slice.h"

namespace warpbox::machine {

/// After a load, store or atomic, while `LaunchContext::tracing` is set.
void trace_access(Issue& issue);
/// After a backward branch, which these lanes took.
void note_lanes_looping(LoopWatch& watch, LaneMask lanes, CodeRange loop);

class EndlessLoopSearch {
 public:
  enum class Verdict : std::uint8_t { NotYet, MayEnd, Endless };

  /// Sets `launch.tracing` when it needs to, and points the warps at its watches, until it ends.
  EndlessLoopSearch(std::span<Sm* const> sms, LaunchContext& launch);
  ~EndlessLoopSearch();
  EndlessLoopSearch(const EndlessLoopSearch&) = delete;
  EndlessLoopSearch& operator=(const EndlessLoopSearch&) = delete;

  /// Called after each epoch. With `Endless`, each warp's RepeatWatch has its loops.
  Verdict look();

 private:
  struct Watched {
    Warp* warp;
    const Sm* sm;
    std::uint64_t block;
    LaneMask alive;
    std::vector<Group> at_start;
    LoopWatch watch;
  };

  void start_round();
  void stop_watching();
  void compare_with_snapshot(Watched& watched);
  LaneMask repeating_lanes(Watched& watched, const Group& now, const Group& then);
  bool is_stuck(const Watched& watched) const;
  bool has_loose_ends() const;
  Verdict finish_round();
  const LoopSlice& slice_of(CodeRange loop);

  std::vector<Sm*> sms_;
  LaunchContext& launch_;
  std::vector<Watched> watched_;
  std::map<CodeRange, LoopSlice> slices_;
  std::map<std::uint32_t, WriteMatters> writes_;  ///< By pc.
  std::set<CodeRange> endless_loops_;             ///< Of this round.
  std::uint64_t round_start_ = 0;
  unsigned rounds_ = 0;
};

/// Calls `visit(sm, warp)` for each resident warp with a thread that has not exited.
template <class Visit>
void for_each_live_warp(std::span<Sm* const> sms, Visit visit) {
  for (Sm* sm : sms) {
    for (Block& block : sm->blocks) {
      if (block.phase != Block::Phase::Running) continue;
      for (Warp& warp : block.warps) {
        if (warp.alive != 0) visit(*sm, warp);
      }
    }
  }
}

/// Those of `lanes` that hold the same in both states. `offset` counts from the start of the bank.
LaneMask unchanged_lanes(ThreadState& now, ThreadState& then, LaneMask lanes, ptx::Bank bank,
                         std::size_t offset);

}  // namespace warpbox::machine
