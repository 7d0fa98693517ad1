// Instructions that move lanes: branches, calls, returns and exits. They act on the running group.
#pragma once

#include "machine/issue.h"

namespace warpbox::machine {

inline constexpr std::size_t kMaxCallDepth = 4096;
inline constexpr std::size_t kMaxStackBytesPerSm = 64 << 20;

Effects branch(Issue& issue, LaneMask taken);
Effects call(Issue& issue);
Effects return_from_call(Issue& issue);
Effects exit_lanes(Issue& issue);
/// Ends the launch with a fault of this kind.
Effects trap(Issue& issue, FaultKind kind);

}  // namespace warpbox::machine
