// Instructions that move lanes: branches, calls, returns and exits. They act on the running group.
#pragma once

#include "machine/issue.h"

namespace warpbox::machine {

inline constexpr std::size_t kMaxCallDepth = 4096;
inline constexpr std::size_t kMaxStackBytesPerSm = 64 << 20;

Effect branch(Issue& issue, LaneMask taken);
Effect call(Issue& issue);
Effect return_from_call(Issue& issue);
Effect exit_lanes(Issue& issue);
/// Ends the launch with a fault of this kind.
Effect trap(Issue& issue, FaultKind kind);

}  // namespace warpbox::machine
