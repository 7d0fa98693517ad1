// Control dependence: which blocks run or not as a branch decides.
//
// The two sides of a branch meet again in its immediate post-dominator, here called its join. What
// lies before the join is the branch's region.
#pragma once

#include "ptx/passes/body.h"

namespace warpbox::ptx {

class ControlRegions {
 public:
  explicit ControlRegions(const Body& body) : blocks_(body.blocks) {}

  /// The first block that every way on from this one reaches; kNone if they only meet at the end.
  std::uint32_t join(std::uint32_t block);
  /// The blocks on one side of a branch, from `start` up to the join or back to the branch.
  std::vector<std::uint32_t> side(std::uint32_t branch, std::uint32_t start);
  /// All that can run once `start` does.
  std::vector<std::uint32_t> reachable(std::uint32_t start) { return walk(start, kNone, kNone); }

  /// Hints need not be complete, so in a huge function their searches stop instead of failing.
  bool spend(std::size_t steps = 1) { return (steps_ += steps) <= kMostSteps; }

 private:
  static constexpr std::size_t kMostSteps = 1 << 20;

  void find_joins();
  std::vector<std::uint32_t> walk(std::uint32_t start, std::uint32_t stop, std::uint32_t also_stop);

  const std::vector<BasicBlock>& blocks_;
  std::vector<std::uint32_t> joins_;    ///< Found when first asked for.
  std::vector<std::uint32_t> visited_;  ///< By block: the last walk that reached it.
  std::uint32_t walks_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace warpbox::ptx
