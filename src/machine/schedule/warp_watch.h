// What is noted of a warp's loops, to share time fairly (laps.h) and to find hangs (deadlock.h).
#pragma once

#include <optional>

#include "machine/warp/thread_state.h"

namespace warpbox::machine {

struct LapCounter {
  std::uint32_t trips = 0;  ///< Backward branches in this lap, polling ones many times over.
  bool polled = false;      ///< Since the last backward branch.
  bool gives_way = false;   ///< The schedule wants another warp to run.
  bool may_wait = false;    ///< In this lap it has read what another thread may have to change.
  LaneMask spinning = 0;    ///< Lanes that yielded after such a lap, and have not read again.
};

/// Finds out whether a warp is going round in circles.
struct RepeatWatch {
  std::uint64_t laps = 0;
  /// The code that its loops have covered since the snapshot.
  std::uint32_t first_pc = 0, last_pc = 0;
  bool repeats = false;
  bool ran = false;
  bool due = false;  ///< The comparison has been put off until the warp's next turn.
  /// Its latest load or atomic that steers a branch.
  struct Read {
    std::uint32_t pc = 0;
    bool stale = false;
  };
  std::optional<Read> last_read;
  ThreadState snapshot;
};

}  // namespace warpbox::machine
