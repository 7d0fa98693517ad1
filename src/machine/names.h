// The names that a student would use for places in memory and for threads.
#pragma once

#include <string>

#include "machine/events.h"

namespace warpbox::machine {

/// What the kernel calls this memory: a variable, or the parameter that points into it.
std::string variable_name(const Launch& launch, const Allocation* allocation,
                          std::uint32_t shared_variable);

/// Such as "bins[17]", "tile[3][5]" or, inside a struct, "pairs[2] + 4 bytes". `offset` is as in an
/// Access and may be out of bounds; `bytes` is taken for an element's size if nothing else gives
/// it.
std::string element_name(const Launch& launch, const Allocation* allocation,
                         std::uint32_t shared_variable, std::uint64_t offset, std::uint32_t bytes);

/// Whether `bytes` at this offset are one element of an array, and not a member of a struct.
bool is_whole_element(const Launch& launch, const Allocation* allocation,
                      std::uint32_t shared_variable, std::uint64_t offset, std::uint32_t bytes);

ThreadId thread_id(const Launch& launch, const WarpId& who, unsigned lane);

}  // namespace warpbox::machine
