// Loads, stores and atomics: from 32 addresses to the memory that they mean.
//
// Every address is checked here, which is what keeps a kernel away from the host's memory. A lane
// that fails the check raises a fault and sits the instruction out.
#pragma once

#include "machine/sm.h"

namespace warpbox::machine {

void access_memory(Issue& issue);

/// The bytes at a generic address as one lane sees them, to the end of their object; or nothing.
std::span<const std::byte> bytes_at(Sm& sm, Warp& warp, unsigned lane, std::uint64_t address);

/// Takes `passes` cycles of the pipe through which an SM reaches L1 and shared memory. Returns
/// when the last pass is made, and stalls the warp if too much is queued ahead of it.
std::uint64_t use_memory_pipe(Issue& issue, unsigned passes);

/// Tells the observers of an access. For global memory, pass the allocation.
inline EventLog::Event& log_access(Issue& issue, const Footprint& footprint,
                                   const Allocation* allocation) {
  return issue.sm.log.add_access(issue.warp.id, issue.now, issue.pc, footprint, allocation);
}

}  // namespace warpbox::machine
