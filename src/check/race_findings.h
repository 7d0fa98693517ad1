// Puts races into words: one finding for each pair of lines, with the help that fits its cause.
#pragma once

#include <warpbox/finding.h>

#include "check/race/race_groups.h"

namespace warpbox::check {

/// The finding without its story. It refers to no allocation, so it outlives a second run.
Finding describe_race(const machine::Launch& launch, const RaceGroup& group);

/// Rewrites the finding's notes and help for a race that has proved to be a read-modify-write.
void explain_lost_updates(const machine::Launch& launch, const RaceGroup& group, std::uint64_t lost,
                          Finding& finding);

}  // namespace warpbox::check
