// Turns a launch's races into mistakes, running it a second time to see what they did.
#pragma once

#include "check/checker.h"
#include "check/race/race.h"

namespace warpbox::check {

std::vector<Mistake> race_mistakes(const FinishedLaunch& finished, const std::vector<Race>& races,
                                   bool use_l1);

}  // namespace warpbox::check
