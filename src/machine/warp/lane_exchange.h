// What each lane gets from a shuffle, a vote or a match, once the lanes have met.
//
// These are PTX's rules alone. They know nothing of how lanes wait for each other.
#pragma once

#include <array>
#include <cstdint>

#include "ptx/instruction.h"

namespace warpbox::machine {

/// Lanes that wait in the same operation with the same mask, and what they have brought.
struct Meeting {
  ptx::WarpOp op = ptx::WarpOp::Sync;
  ptx::LaneMask mask = 0;
  ptx::LaneMask members = 0;
  ptx::LaneMask votes = 0;                           ///< Of a vote: the members that say yes.
  std::array<std::uint64_t, ptx::kWarpSize> values;  ///< Of a shuffle or match: only the members'.
};

/// What one lane takes away.
struct LaneResult {
  std::uint64_t value = 0;
  /// The answer of a vote, whether all values match, or whether a shuffle's source was in range.
  bool predicate = false;
  /// The lane that a shuffle read. If that is no member, PTX leaves the value undefined; ours is 0.
  unsigned source = 0;
};

inline bool is_shuffle(ptx::WarpOp op) {
  using enum ptx::WarpOp;
  return op == ShuffleIndex || op == ShuffleUp || op == ShuffleDown || op == ShuffleXor;
}

inline bool is_vote(ptx::WarpOp op) {
  using enum ptx::WarpOp;
  return op == VoteAll || op == VoteAny || op == VoteUniform || op == Ballot;
}

/// `b` and `c` are the lane's operands of `shfl`. A lane whose source is out of range reads itself.
inline LaneResult shuffle_result(const Meeting& meeting, unsigned lane, std::uint32_t b,
                                 std::uint32_t c) {
  using enum ptx::WarpOp;
  const int self = static_cast<int>(lane), step = static_cast<int>(b & 31);
  const int clamp = static_cast<int>(c & 31), segment = static_cast<int>(c >> 8 & 31);
  const int bound = (self & segment) | (clamp & ~segment);
  int wanted = (self & segment) | (step & ~segment);
  if (meeting.op == ShuffleUp) wanted = self - step;
  if (meeting.op == ShuffleDown) wanted = self + step;
  if (meeting.op == ShuffleXor) wanted = self ^ step;
  const bool in_range = meeting.op == ShuffleUp ? wanted >= bound : wanted <= bound;
  const unsigned source = in_range ? static_cast<unsigned>(wanted) : lane;
  const bool present = (meeting.members >> source & 1) != 0;
  return {.value = present ? meeting.values[source] : 0, .predicate = in_range, .source = source};
}

/// The same for every lane.
inline LaneResult vote_result(const Meeting& meeting) {
  const bool all = meeting.votes == meeting.members, any = meeting.votes != 0;
  switch (meeting.op) {
    case ptx::WarpOp::Ballot: return {.value = meeting.votes & meeting.mask};
    case ptx::WarpOp::VoteAll: return {.predicate = all};
    case ptx::WarpOp::VoteAny: return {.predicate = any};
    default: return {.predicate = all || !any};
  }
}

inline LaneResult match_result(const Meeting& meeting, unsigned lane) {
  ptx::LaneMask same = 0;
  for (unsigned other = 0; other < ptx::kWarpSize; ++other) {
    const bool member = (meeting.members >> other & 1) != 0;
    if (member && meeting.values[other] == meeting.values[lane]) same |= 1U << other;
  }
  const bool all = same == meeting.members;
  return {.value = meeting.op == ptx::WarpOp::MatchAny || all ? same : 0, .predicate = all};
}

/// For any operation but `Sync`. Only a shuffle has `b` and `c`.
inline LaneResult lane_result(const Meeting& meeting, unsigned lane, std::uint32_t b = 0,
                              std::uint32_t c = 0) {
  if (is_shuffle(meeting.op)) return shuffle_result(meeting, lane, b, c);
  return is_vote(meeting.op) ? vote_result(meeting) : match_result(meeting, lane);
}

}  // namespace warpbox::machine
