// The names that a student would use for places in memory and for threads.
#pragma once

#include <string>

#include "machine/events.h"

namespace warpbox::machine {

/// A variable, or a parameter that points into an allocation.
struct Name {
  std::string text;
  std::uint64_t start = 0;  ///< The offset at which its element 0 lies.
  /// The bytes from one index to the next, for each subscript; none for a struct of unknown size.
  /// Nothing at all if the type is unknown.
  std::optional<std::vector<std::uint64_t>> strides;
};

/// The one that the kernel would use for this offset, which is as in an Access.
Name name_of(const Launch& launch, const Allocation* allocation, std::uint32_t shared_variable,
             std::uint64_t offset);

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
