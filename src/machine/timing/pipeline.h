// Issuing a warp's instructions one after another, and paying for each.
//
// This is where the three sides of an instruction meet: warp/execute.h says what it does, this
// folder what that costs, and the schedule whether anything else holds the warp up.
#pragma once

#include "machine/issue.h"

namespace warpbox::machine {

/// Runs the warp's first group until it pauses, branches or meets another.
IssueCost run_group(Issue& issue);

}  // namespace warpbox::machine
