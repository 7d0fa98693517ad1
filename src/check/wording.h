// Phrases that findings of every kind share.
#pragma once

#include <warpbox/finding.h>

#include "machine/fault.h"

namespace warpbox::check {

/// "16,384"
std::string grouped(std::uint64_t number);
/// "1 thread", "16,384 threads"
std::string counted(std::uint64_t number, std::string_view noun);
/// "thread (5,0,0) of block (1,0,0)"
std::string thread_text(const ThreadId& id);
/// "line 7", or "util.cuh:7" where that is not the file of `from`.
std::string line_text(const SourceLocation& location, const SourceLocation& from);

/// "read", "write", "atomic", "barrier" or "call".
std::string access_word(const ptx::Instruction& instruction);
/// "read", "written" or "updated atomically".
std::string access_verb(const ptx::Instruction& instruction);
/// "global", "constant" or, without an allocation, "shared".
std::string space_word(const machine::Allocation* allocation);

/// A site labelled "VERB by THREAD".
Site site_at(const machine::Launch& launch, const machine::Position& position,
             std::string_view verb);
/// Adds a site for where the allocation was made, if that is known.
void add_allocation_site(Finding& finding, const AllocationInfo& allocation);

}  // namespace warpbox::check
