// The help for a missing barrier: where it goes, and where it must not.
#pragma once

#include <warpbox/finding.h>

#include "check/diagnosis/data_race.h"

namespace warpbox::explain {

/// The first is needed. A second is needed too, on a condition that it states.
std::vector<std::string> barrier_helps(const check::BarrierAdvice& advice);

}  // namespace warpbox::explain
