// Works out the fewest barriers that end the races within a block, so that each is one finding.
#pragma once

#include "check/diagnosis/race_groups.h"
#include "check/mistake.h"

namespace warpbox::check {

/// Gives the mistakes their `barriers`, and their `fixes` if a barrier is all that they need. There
/// is one mistake for each group.
void place_barriers(const machine::Launch& launch, const std::vector<Race>& races,
                    const std::vector<RaceGroup>& groups, std::vector<Mistake>& mistakes);

}  // namespace warpbox::check
