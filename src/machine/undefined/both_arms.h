// What a branch would decide for lanes whose condition is undefined.
//
// They take one arm, but could as well have taken the other. So both are walked, up to where they
// join. Code is laid out so that this is one pass downwards: see ptx/passes/control_flow.cpp.
#pragma once

#include <vector>

#include "machine/issue.h"

namespace warpbox::machine {

struct Arms {
  /// Lanes that may do more than compute before the join: store, print or meet other threads.
  LaneMask acting = 0;
  std::uint32_t join = kNoJoin;  ///< Arms that end in an exit never join.
  /// For the other lanes: each row, and where its value at the join may depend on the arm.
  std::vector<std::pair<ptx::Operand, LaneMask>> differing;
};

/// For the guarded branch or exit that is about to issue. Changes nothing.
Arms walk_both_arms(const Issue& issue, LaneMask lanes);

}  // namespace warpbox::machine
