// A plain load that need not wait in the SM's queue.
//
// It takes what L1 has, however old, and the rest from memory as it stood when the epoch began. So
// its data is there at once, and only how long it took is left for L2 to say.
#pragma once

#include "machine/issue.h"

namespace warpbox::machine {

/// Whether the load has to get in line behind something that the queue does to its lines.
bool must_queue(const Issue& issue, const LineAccesses& lines);

void load_now(Issue& issue, const Allocation& allocation, const Footprint& footprint,
              const LineAccesses& lines);

}  // namespace warpbox::machine
