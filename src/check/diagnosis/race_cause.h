// Works out from the code around a race what its author got wrong, so that the help can fit.
#pragma once

#include "check/diagnosis/race_groups.h"
#include "check/mistake.h"

namespace warpbox::check {

/// The mistake without its story and its lost updates, which take a second run.
Mistake diagnose_race(const machine::Launch& launch, const RaceGroup& group);

}  // namespace warpbox::check
