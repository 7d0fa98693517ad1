// One lane of a twin: where it is, and what an expression can see from there.
#pragma once

#include "debug/replay/follower.h"

namespace warpbox::debug {

/// One of the user's functions that a lane is in.
struct Call {
  std::uint32_t depth = 0, statement = 0;
};

/// Innermost first. A lane that has exited is still in its kernel, at its last statement.
std::vector<Call> calls_of(const TwinLaunch& launch, const TwinWarp& warp, unsigned lane);

/// "is about to write `v[3]`" or the like, for the group's next instruction.
std::string next_action(Follower& follower, const TwinWarp& warp, const TwinGroup& group,
                        unsigned lane);
/// "has just written `v[3]`" or the like.
std::string last_action(Follower& follower, const Event& access, unsigned lane);

inline constexpr const char* kUnfollowed =
    "is running unobserved, as no stop could be in its block when that started";
inline constexpr const char* kWithinLine = "is in the middle of this line";

class LaneView : public ThreadView {
 public:
  LaneView(Follower& follower, const TwinWarp& warp, unsigned lane, std::uint32_t depth);

  void set_lane(unsigned lane);

  std::uint64_t address_of(const compile::SourceVariable& variable) const override;
  void read(std::uint64_t address, std::span<std::byte> bytes) const override;
  std::uint64_t bytes_from(std::uint64_t address) const override;
  std::string describe(std::uint64_t address) const override;

  machine::Object object_at(std::uint64_t address) const;

  /// If set, it replaces bytes of global memory by those that the thread's cache holds.
  std::function<std::optional<std::byte>(const machine::Allocation&, std::uint64_t offset)> cache;

 private:
  [[noreturn]] void refuse_address(std::uint64_t address) const;

  Follower& follower_;
  const TwinWarp& warp_;
  const TwinBlock* home_;
  unsigned lane_ = 0;
  std::uint32_t depth_;
};

}  // namespace warpbox::debug
