// Instructions that move lanes: branches, calls, returns and exits. They act on the running group.
#pragma once

#include "machine/sm.h"

namespace warpbox::machine {

inline constexpr std::size_t kMaxCallDepth = 4096;
inline constexpr std::size_t kMaxStackBytesPerSm = 64 << 20;

void branch(Issue& issue, LaneMask taken);
void call(Issue& issue);
void return_from_call(Issue& issue);
void exit_lanes(Issue& issue);
/// Ends the launch with a fault of this kind.
void trap(Issue& issue, FaultKind kind);

}  // namespace warpbox::machine
