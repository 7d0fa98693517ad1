// What an instruction means: what it does to registers, to memory and to where the lanes are.
//
// Nothing in this folder knows how long that takes, or which warp runs next. timing/pipeline.cpp
// calls `execute` for one instruction after another, and then pays for its effect.
#pragma once

#include "machine/issue.h"

namespace warpbox::machine {

/// Executes the instruction for those lanes of the warp's first group that its guard lets through.
Effect execute(Issue& issue);

/// Raises the fault for the lanes that an arithmetic handler has put in `divided_by_zero`.
void note_division_by_zero(Issue& issue);

}  // namespace warpbox::machine
