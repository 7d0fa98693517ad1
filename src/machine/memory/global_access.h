// An SM's side of global memory: its L1 cache, and what it asks of L2.
//
// These rules let races show while correct programs stay correct:
//
// - A plain load takes what L1 has, however old. What it lacks comes from memory as it stood when
//   the epoch began, so no SM sees another's store sooner than a trip to L2 could show it.
// - A store patches L1 and joins the queue.
// - A volatile load or an atomic evicts its sectors from L1 and joins the queue.
// - A plain load that misses on a line with something in the queue joins it too, behind that.
// - A device-wide fence or acquire waits for the whole SM's queue, and then empties L1.
#pragma once

#include "machine/issue.h"

namespace warpbox::machine {

/// The footprint's offsets count from the start of the allocation.
void access_global(Issue& issue, Allocation& allocation, const Footprint& footprint);
void fence(Issue& issue);
/// printf, malloc, free and assert reach outside the SM, so they too go through its queue.
void request_service(Issue& issue);

}  // namespace warpbox::machine
