// An SM's warp schedulers: which warp runs when.
//
// A GPU does not make one thread fast. When a warp has to wait, its scheduler issues from another,
// and with enough resident warps the waits cost nothing.
//
// Hardware picks again every cycle. We let a warp keep its turn until it waits for memory or a
// barrier, and charge its scheduler only for the cycles in which it issued; the gaps that its
// arithmetic leaves count as free for other warps. That gives the same throughput for far less
// work.
#pragma once

#include "machine/issue.h"

namespace warpbox::machine {

void reset_schedulers(Sm& sm, std::size_t slots);

/// Runs the SM's warps until none can start a turn before `end`.
void run_epoch(Sm& sm, std::uint64_t end);
/// Runs this warp alone, until it gives way or cannot start a turn before `end`.
void run_alone(Sm& sm, Warp& warp, std::uint64_t start, std::uint64_t end);

/// A wait is booked when it ends. This books those that never will, as the launch was cut short.
void account_for_stop(Sm& sm, std::uint64_t cycle);

/// Ends the issuing warp's turn. With `until` as kNever, somebody else must wake it.
inline void pause(Issue& issue, WarpState why, std::uint64_t until) {
  issue.warp.timing.state = why;
  issue.warp.timing.wakes_at = until;
}

/// For a warp that is new, or has paused until kNever.
void wake(Sm& sm, Warp& warp, std::uint64_t cycle);

}  // namespace warpbox::machine
