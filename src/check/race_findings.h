// Puts races into words: one finding for each pair of lines, with the help that fits its cause.
#pragma once

#include <warpbox/finding.h>

#include "check/race.h"

namespace warpbox::check {

/// The races between one pair of source lines.
struct RaceGroup {
  Race sample;  ///< The most telling one, with the count for the whole group.
  /// Its stores that may be read-modify-writes: their value is computed from a load.
  std::vector<std::uint32_t> updates;
};

std::vector<RaceGroup> group_races(const machine::Launch& launch, const std::vector<Race>& races);

/// The finding without its story. It refers to no allocation, so it outlives a second run.
Finding describe_race(const machine::Launch& launch, const RaceGroup& group);

/// Rewrites the finding's notes and help for a race that has proved to be a read-modify-write.
void explain_lost_updates(const machine::Launch& launch, const Race& race, std::uint64_t lost,
                          Finding& finding);

}  // namespace warpbox::check
