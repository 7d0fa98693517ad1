// Loads, stores and atomics: from 32 addresses to the memory that they mean.
//
// Once address_check.h has let them through, global_access.h and shared_access.h take over.
#pragma once

#include "machine/issue.h"

namespace warpbox::machine {

Effect access_memory(Issue& issue);

/// Tells the observers of an access. For global memory, pass the allocation.
inline EventLog::Event& log_access(Issue& issue, const Footprint& footprint,
                                   const Allocation* allocation) {
  return issue.sm.log.add_access(issue.warp.id, issue.now, issue.pc(), footprint, allocation);
}

}  // namespace warpbox::machine
