// __syncthreads: no thread of a block goes on until all have arrived or exited.
//
// Arrival counts per thread, as from sm_70 on, and hardware does not care at which __syncthreads a
// thread arrives. CUDA does, so threads that meet at different ones are a fault, and then go on.
// The barriers of cooperative groups are not `aligned`, and may be met at different places.
// A thread that has exited is not waited for, but only a `return` excuses it.
#pragma once

#include "machine/issue.h"

namespace warpbox::machine {

/// Whether threads that wait at these two barrier instructions may meet.
bool barriers_match(const ptx::Program& program, std::uint32_t pc_a, std::uint32_t pc_b);

/// At a branch that has a ptx::BarrierSkip.
void note_barrier_skips(Issue& issue, LaneMask taken);
Effect arrive_at_barrier(Issue& issue);
/// Lets the block's threads go on if all of them wait. Returns whether it did.
bool release_barrier_if_full(Issue& issue);

}  // namespace warpbox::machine
