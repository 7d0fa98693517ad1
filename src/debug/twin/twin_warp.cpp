#include "debug/twin/twin_warp.h"

namespace warpbox::debug {
namespace {

/// A group in a call comes after one that has yet to make it, and before one that is past it.
bool comes_before(const TwinGroup& a, const TwinGroup& b) {
  const auto place = [](const TwinGroup& group, std::size_t depth) {
    const bool is_in_call = depth + 1 < group.frames.size();
    return std::pair(is_in_call ? group.frames[depth + 1].call_pc : group.pc, is_in_call);
  };
  std::size_t depth = 0;
  while (place(a, depth) == place(b, depth) && place(a, depth).second) ++depth;
  return std::pair(place(a, depth), a.wait) < std::pair(place(b, depth), b.wait);
}

}  // namespace

const TwinGroup* TwinWarp::group_of(unsigned lane) const {
  for (const TwinGroup& group : groups) {
    if (has_lane(group.lanes, lane)) return &group;
  }
  return nullptr;
}

void TwinWarp::read_stack(unsigned lane, std::uint64_t offset, std::span<std::byte> into) const {
  for (std::byte& byte : into) {
    byte = reinterpret_cast<const std::byte*>(&stack[offset / 4][lane])[offset % 4];
    ++offset;
  }
}

void TwinWarp::write_stack(unsigned lane, std::uint64_t offset, std::span<const std::byte> bytes) {
  for (const std::byte byte : bytes) {
    reinterpret_cast<std::byte*>(&stack[offset / 4][lane])[offset % 4] = byte;
    ++offset;
  }
}

void enter_function(TwinWarp& warp, TwinGroup& group, const machine::Frame& frame,
                    const ptx::Function& function) {
  warp.narrow.grow(frame.narrow + std::size_t{function.narrow_rows} * ptx::kNarrowRowBytes);
  warp.wide.grow(frame.wide + std::size_t{function.wide_rows} * ptx::kWideRowBytes);
  warp.predicates.grow(frame.predicates + std::size_t{function.predicates} * ptx::kPredicateBytes);
  warp.stack.resize(
      std::max<std::size_t>(warp.stack.size(), (frame.local + function.local_bytes) / 4));
  group.frames.push_back(frame);
  group.pc = function.entry;
  if (warp.activations.size() < group.frames.size()) warp.activations.emplace_back();
  Activation& activation = warp.activations[group.frames.size() - 1];
  for (const unsigned lane : EachLane{group.lanes}) {
    activation.statement[lane] = kNoStatement;
    activation.line[lane] = 0;
  }
}

ptx::Lanes registers_of(const TwinWarp& warp, const TwinGroup& group,
                        const machine::RowStorage& constants) {
  // ptx::Lanes has no form that only reads.
  const auto start = [](const machine::RowStorage& rows) {
    return const_cast<machine::RowStorage&>(rows).data();
  };
  const machine::Frame& frame = group.frames.back();
  return {.banks = {start(constants), start(warp.narrow) + frame.narrow,
                    start(warp.wide) + frame.wide, start(warp.predicates) + frame.predicates},
          .active = group.lanes,
          .whole_row = group.lanes == warp.alive};
}

void keep_lanes(TwinWarp& warp, std::size_t group, LaneMask lanes) {
  if (lanes == warp.groups[group].lanes) return;
  warp.groups.push_back(warp.groups[group]);
  warp.groups.back().lanes &= ~lanes;
  warp.groups[group].lanes = lanes;
}

void remove_lanes(TwinWarp& warp, LaneMask lanes) {
  warp.alive &= ~lanes;
  for (TwinGroup& group : warp.groups) group.lanes &= ~lanes;
  std::erase_if(warp.groups, [](const TwinGroup& group) { return group.lanes == 0; });
}

void lose_lanes(TwinWarp& warp, LaneMask lanes) {
  warp.lost |= lanes;
  remove_lanes(warp, lanes);
}

LaneMask lanes_waiting(const TwinWarp& warp, TwinGroup::Wait wait) {
  LaneMask lanes = 0;
  for (const TwinGroup& group : warp.groups) lanes |= group.wait == wait ? group.lanes : 0;
  return lanes;
}

void close_events(TwinWarp& warp) {
  std::erase_if(warp.events, [](const auto& event) { return event->open_lanes == 0; });
}

void sort_groups(TwinWarp& warp) {
  std::vector<TwinGroup>& groups = warp.groups;
  std::ranges::sort(groups, comes_before);
  for (std::size_t index = groups.size(); index-- > 1;) {
    TwinGroup &first = groups[index - 1], &second = groups[index];
    if (first.pc != second.pc || first.wait != second.wait || first.frames != second.frames)
      continue;
    first.lanes |= second.lanes;
    groups.erase(groups.begin() + static_cast<std::ptrdiff_t>(index));
  }
}

}  // namespace warpbox::debug
