// The names that a student would use for places in memory and for threads.
#pragma once

#include <string>

#include "machine/events.h"

namespace warpbox::machine {

/// What the kernel calls this memory: a variable, or the parameter that points into it.
std::string variable_name(const Launch& launch, const Allocation* allocation,
                          std::uint32_t shared_variable);

/// Such as "bins[17]". `offset` is as in an Access and may be out of bounds; `bytes` is the size
/// of an element.
std::string element_name(const Launch& launch, const Allocation* allocation,
                         std::uint32_t shared_variable, std::uint64_t offset, std::uint32_t bytes);

ThreadId thread_id(const Launch& launch, const WarpId& who, unsigned lane);

}  // namespace warpbox::machine
