// Shared memory: a block's own scratch space inside its SM.
//
// It has 32 banks, each holding every 32nd word and serving one word per pass. Lanes that want
// different words of one bank take a pass each; lanes that read the same word share one.
#pragma once

#include "machine/sm.h"

namespace warpbox::machine {

/// The footprint's offsets count from the start of the block's shared memory.
void access_shared(Issue& issue, std::uint32_t variable, const Footprint& footprint);

}  // namespace warpbox::machine
