// Lanes that do not wait for each other after a branch.
//
// Since sm_70, CUDA promises only that lanes meet again in a `_sync` call or a barrier. Usually
// they meet at the join (warp.h), but the schedule may let one side of a branch run on past it.
// Then __activemask() shows only a part of the warp.
//
// A warp that has parted does not part again before its two sides have met, so that no code runs
// more than twice as often for it.
#pragma once

#include "machine/issue.h"

namespace warpbox::machine {

/// After a branch that only some of the issuing lanes took.
void note_divergence(const Issue& issue);

}  // namespace warpbox::machine
