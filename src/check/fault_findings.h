// Puts the machine's faults into words.
#pragma once

#include <warpbox/finding.h>

#include "machine/fault.h"

namespace warpbox::check {

/// Nothing for a fault that does no harm. Without `checking`, only what `run` reports.
std::optional<Finding> describe_fault(const machine::Launch& launch, const machine::Fault& fault,
                                      bool checking);

/// For the faults of loads, stores and atomics.
Finding describe_bad_access(const machine::Launch& launch, const machine::Fault& fault);

}  // namespace warpbox::check
