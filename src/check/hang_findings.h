// Says where the threads of a launch that did not end were, and why.
#pragma once

#include <warpbox/finding.h>

#include "machine/machine.h"

namespace warpbox::check {

/// For an outcome whose status is Deadlock, OverBudget or Interrupted.
Finding describe_hang(const machine::Launch& launch, const machine::RunResult& outcome,
                      std::uint64_t max_instructions);

}  // namespace warpbox::check
