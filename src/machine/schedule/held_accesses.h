// Loads, stores and atomics that the schedule holds back, so that later ones overtake them.
//
// PTX lets an access take effect late, as long as its own thread cannot tell and nothing orders it
// (section 8.9). A held access has its addresses and its data, and has touched neither L1 nor
// memory. It is let go when its time is up, or before anything that has to come after it:
//
// - An access of its warp to any of the same bytes.
// - A __syncwarp, a device-wide fence, a release, or a service such as printf.
// - A barrier or a block's fence. These order it for the block alone, so a write to global memory
//   that returns nothing stays held. From then on it is *published*: it comes before what any warp
//   of the block does, as it did before what its own warp does.
//
// Whatever depends on a held read waits for the scoreboard, so nothing is ever speculated. An
// acquire is never held, and a block keeps its slot until it holds nothing.
//
// PTX orders the accesses of one thread; we order those of a whole warp, which is a little more.
#pragma once

#include "machine/issue.h"

namespace warpbox::machine {

/// Lets go of all that must come before this access, and then asks the schedule whether to hold it.
/// Returns whether it is held. `allocation` is null for shared memory.
bool hold_back(Issue& issue, Allocation* allocation, std::uint32_t shared_variable,
               const Footprint& footprint);

/// Before an instruction that `PlannedInstruction::synchronises` marks.
void let_go_before_sync(const Issue& issue);

/// At the end of an SM's epoch.
void let_go_due(Sm& sm, std::uint64_t end);

/// Whether a held access would change memory if it were let go now.
bool holds_a_change(const Sm& sm);

}  // namespace warpbox::machine
