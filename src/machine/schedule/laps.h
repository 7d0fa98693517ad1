// Counting a warp's loops, so that no group of lanes keeps the others waiting for ever.
//
// A lap is 256 trips round a loop, or 4 round one that polls memory. After a polling lap the other
// lanes of the warp get a turn at once: one of them may hold the lock. After a computing lap they
// keep waiting at the join, so that the warp stays whole, unless that has gone on for very long.
// In lock-step they never get a turn, as before sm_70.
// The end of a lap is also when the deadlock detector and the schedule look at the warp.
#pragma once

#include "machine/issue.h"

namespace warpbox::machine {

/// After a load, store or atomic: it may be what a loop polls with.
void note_access(Issue& issue);
/// After a backward branch.
void note_loop_trip(Issue& issue);

}  // namespace warpbox::machine
