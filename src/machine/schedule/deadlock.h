// Telling a launch that can never end from one that is merely slow.
//
// A warp that comes back to the same instructions with the same registers, while no memory has
// changed, will do so for ever. If that is true of every resident warp that is not simply blocked,
// nothing is left that could free any of them. A bounded wait tests a counter and never repeats;
// a counter that the loop only adds to is left out of the comparison.
//
// Comparing registers is not free, so it is done in probes, which any sign of progress calls off.
#pragma once

#include "machine/sm.h"

namespace warpbox::machine {

/// Compares the warp with a snapshot of itself. Called once per lap while a probe is on.
void watch_for_repeat(const LaunchContext& launch, Warp& warp);

class DeadlockDetector {
 public:
  /// Called after each epoch. Starts and ends probes through `launch.probing`.
  bool deadlocked(std::span<Sm* const> sms, LaunchContext& launch);

 private:
  std::uint64_t epochs_ = 0;  ///< Since the probe, or the pause before it, began.
  unsigned verdicts_ = 0;
};

/// Where the resident threads are, with those at the same instruction counted together.
std::vector<Whereabouts> find_whereabouts(std::span<Sm* const> sms);

}  // namespace warpbox::machine
