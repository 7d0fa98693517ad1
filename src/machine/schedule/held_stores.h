// Stores that the schedule holds back, so that later requests overtake them.
//
// PTX lets a store reach other SMs late, as long as its own SM cannot tell and no fence says
// otherwise. So a held store is let go by an access near it, by a release and by a fence.
#pragma once

#include "machine/issue.h"

namespace warpbox::machine {

/// May take the queue's last request, a store, out again and hold it. Returns whether it did.
bool hold_back(Issue& issue, const Payload& payload);

void release_all_stores(Sm& sm);
void release_stores_near(Sm& sm, const Allocation& allocation, const Footprint& footprint);
/// Lets those that are due before `end` join the queue.
void release_due_stores(Sm& sm, std::uint64_t end);

}  // namespace warpbox::machine
