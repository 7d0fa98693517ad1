// threadIdx, blockIdx, the clock and their kin.
#pragma once

#include "machine/issue.h"

namespace warpbox::machine {

void read_special_register(Issue& issue);

/// Fills the constant rows whose values depend on the launch: parameters, blockDim and the like.
void fill_launch_rows(const LaunchContext& launch);

}  // namespace warpbox::machine
