// Where threads wait for each other: barriers, the operations of a warp, and exits.
#pragma once

#include "plain/state.h"

namespace warpbox::plain {

/// Lets the thread wait at its instruction, or exit. If it is the last that was waited for, the
/// others go on.
void arrive_at(State& state, ThreadIndex index, Wait where);

/// For a thread that has exited, once it has nothing in flight.
void retire(State& state, ThreadIndex index);

}  // namespace warpbox::plain
