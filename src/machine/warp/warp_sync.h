// Shuffles, votes, matches and __syncwarp: operations in which the lanes of a warp meet.
//
// Each lane names the lanes it expects in a mask, and waits until all of those that have not exited
// reach the same operation with the same mask. They need not be at the same instruction.
#pragma once

#include "machine/issue.h"

namespace warpbox::machine {

Effect arrive_at_warp_sync(Issue& issue);
/// Carries out every operation whose lanes have all arrived.
void complete_warp_syncs(Issue& issue);

/// For a warp with no group that can run. Lanes whose mask can never be met get a fault and go on,
/// and the result is true. Otherwise the warp is finished or at a barrier.
bool unblock(Issue& issue);

}  // namespace warpbox::machine
