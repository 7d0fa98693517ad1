// The part of follow.h that is about memory.
#pragma once

#include "machine/issue.h"

namespace warpbox::machine {

/// This lane of the issuing instruction, as the origin of a value.
inline Origin origin_at(const Issue& issue, unsigned lane, Origin::Kind kind) {
  return {.pc = issue.pc(),
          .thread = static_cast<std::uint16_t>(issue.warp.id.warp * kWarpSize + lane),
          .kind = kind};
}

/// For a block that starts, in a run that has GlobalMarks.
void mark_all_unwritten(Block& block);

void follow_access(Issue& issue);
/// A local object comes to life.
void follow_bounds(Issue& issue);
/// For any service.
void follow_printf(Issue& issue);

}  // namespace warpbox::machine
