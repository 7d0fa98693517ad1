// Phrases that findings of every kind share.
#pragma once

#include <warpbox/finding.h>

#include "machine/fault.h"

namespace warpbox::check {

/// "thread (5,0,0) of block (1,0,0)"
std::string thread_text(const ThreadId& id);

/// "read", "write", "atomic", "barrier" or "call".
std::string access_word(const ptx::Instruction& instruction);
/// "read", "written" or "updated atomically".
std::string access_verb(const ptx::Instruction& instruction);
/// "global", "constant" or, without an allocation, "shared".
std::string space_word(const machine::Allocation* allocation);

/// Whether `bytes` at this offset are one element of an array, and not a member of a struct.
bool is_whole_element(const machine::Launch& launch, const machine::Allocation* allocation,
                      std::uint32_t shared_variable, std::uint64_t offset, std::uint32_t bytes);

/// A site labelled "VERB by THREAD".
Site site_at(const machine::Launch& launch, const machine::Position& position,
             std::string_view verb);
/// Adds a site for where the allocation was made, if that is known.
void add_allocation_site(Finding& finding, const AllocationInfo& allocation);

}  // namespace warpbox::check
