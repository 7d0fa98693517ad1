// What follows from an Occupancy. `occupancy` itself is in warpbox/profile.h.
#pragma once

#include <warpbox/profile.h>

namespace warpbox {

/// What an SM runs out of, for a sentence: "threads", "block slots", "registers" or "shared
/// memory".
const char* limiter_text(Limiter limiter);

/// How many blocks the whole GPU holds at once. The rest of a grid waits for one of them to end,
/// so a cooperative grid may be no larger.
std::uint64_t resident_blocks(const Profile& profile, const Occupancy& fit);

}  // namespace warpbox
