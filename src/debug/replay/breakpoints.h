// Which lanes stop at a statement.
#pragma once

#include "debug/replay/lane_view.h"

namespace warpbox::debug {

class Breakpoints {
 public:
  explicit Breakpoints(Follower& follower) : follower_(follower) {}

  void clear();
  void add(const Breakpoint& breakpoint);
  bool has(unsigned id) const;

  /// False if the conditions rule it out by `blockIdx` alone.
  bool may_hit_in(std::uint64_t block) const;
  /// For the warp's first group, of which only the lanes `among` count. A lane stops once on a
  /// line, or each time that its condition turns true there.
  std::optional<Halt> hit(TwinWarp& warp, std::uint32_t statement, LaneMask among);

 private:
  struct Armed {
    unsigned id = 0;
    std::optional<Expression> condition;
  };
  LaneMask lanes_meeting(const Armed& armed, const TwinWarp& warp, LaneMask lanes);

  Follower& follower_;
  std::vector<std::vector<Armed>> armed_;  ///< By statement.
  std::vector<std::uint32_t> statements_;  ///< Those that have any.
  std::set<unsigned> ids_, have_failed_;
};

/// Whether the kernel can reach any of the breakpoint's statements.
bool can_reach(const ptx::Program& twin, const ptx::Kernel& kernel, const Breakpoint& breakpoint);

}  // namespace warpbox::debug
