// Shared memory: a block's own scratch space inside its SM.
//
// No cache lies in front of it, so every access takes effect at once.
#pragma once

#include "machine/issue.h"

namespace warpbox::machine {

/// The footprint's offsets count from the start of the block's shared memory.
void access_shared(Issue& issue, std::uint32_t variable, const Footprint& footprint);

}  // namespace warpbox::machine
