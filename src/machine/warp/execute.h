// Issuing a warp's instructions, one after another, for the lanes that are together.
#pragma once

#include "machine/sm.h"

namespace warpbox::machine {

/// Runs the warp's first group until it pauses, branches or meets another.
IssueCost run_group(Issue& issue);

}  // namespace warpbox::machine
