// Instructions that move lanes: branches, calls, returns and exits. They act on the running group.
#pragma once

#include "machine/issue.h"

namespace warpbox::machine {

inline constexpr std::size_t kMaxCallDepth = 4096;
inline constexpr std::size_t kMaxStackBytesPerSm = 64 << 20;

/// The function that an indirect call reaches, if it is one that this site may call.
std::optional<std::uint32_t> function_at(const Launch& launch, const ptx::Call& site,
                                         std::uint64_t address);

Effect branch(Issue& issue, LaneMask taken);
Effect call(Issue& issue);
Effect return_from_call(Issue& issue);
Effect exit_lanes(Issue& issue);
/// Ends the launch with a fault of this kind.
Effect trap(Issue& issue, FaultKind kind);

}  // namespace warpbox::machine
