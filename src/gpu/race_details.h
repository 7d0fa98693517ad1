// Turns a launch's races into findings, running it a second time to see what they did.
#pragma once

#include "check/finding_list.h"
#include "check/race/race.h"
#include "machine/machine.h"

namespace warpbox {

/// A launch that has just run, from a checkpoint that is still there.
struct FinishedLaunch {
  machine::Machine& machine;
  machine::LoadedProgram& program;
  const machine::Launch& launch;
  const machine::RunOptions& run;
  bool use_l1;
  bool repeatable;  ///< False if it was cut short, and would only take as long again.
};

std::vector<Finding> race_findings(const FinishedLaunch& finished,
                                   const std::vector<check::Race>& races,
                                   check::FindingList& known);

}  // namespace warpbox
