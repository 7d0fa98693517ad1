#include "runtime/core/clock.h"

#include <algorithm>
#include <array>

namespace warpbox::runtime {

/// Streams go in groups of `kWidth`. A node has the positions of group 0; group `g` is group
/// `(g - 1) / kWidth` of child `(g - 1) % kWidth`. A missing node is all zeros.
struct ClockNode {
  static constexpr std::uint32_t kWidth = 8;
  using Pointer = std::shared_ptr<const ClockNode>;

  std::array<std::uint64_t, kWidth> positions{};
  std::array<Pointer, kWidth> children;

  bool operator==(const ClockNode&) const = default;
};

namespace {

constexpr std::uint32_t kWidth = ClockNode::kWidth;
using NodePointer = ClockNode::Pointer;

NodePointer with_position(const NodePointer& node, std::uint32_t group, std::uint32_t slot,
                          std::uint64_t position) {
  ClockNode copy = node ? *node : ClockNode{};
  if (group == 0) {
    copy.positions[slot] = position;
  } else {
    NodePointer& child = copy.children[(group - 1) % kWidth];
    child = with_position(child, (group - 1) / kWidth, slot, position);
  }
  return std::make_shared<const ClockNode>(std::move(copy));
}

NodePointer merged(const NodePointer& a, const NodePointer& b) {
  if (!a || !b || a == b) return a ? a : b;
  ClockNode both;
  for (std::uint32_t i = 0; i < kWidth; ++i) {
    both.positions[i] = std::max(a->positions[i], b->positions[i]);
    both.children[i] = merged(a->children[i], b->children[i]);
  }
  if (both == *b) return b;
  return both == *a ? a : std::make_shared<const ClockNode>(std::move(both));
}

/// Whether `holds(stream, position)` for all that `a` is ahead in. The two nodes stand for `group`,
/// and their children for groups that are `stride` apart.
template <class Test>
bool all_ahead(const ClockNode* a, const ClockNode* b, const Test& holds, std::uint32_t group = 0,
               std::uint32_t stride = 1) {
  if (a == nullptr || a == b) return true;
  for (std::uint32_t i = 0; i < kWidth; ++i) {
    const bool ahead = a->positions[i] > (b != nullptr ? b->positions[i] : 0);
    if (ahead && !holds(group * kWidth + i, a->positions[i])) return false;
    if (!all_ahead(a->children[i].get(), b != nullptr ? b->children[i].get() : nullptr, holds,
                   group + (i + 1) * stride, stride * kWidth)) {
      return false;
    }
  }
  return true;
}

}  // namespace

std::uint64_t Clock::at(std::uint32_t stream) const {
  const ClockNode* node = root_.get();
  for (std::uint32_t group = stream / kWidth; group != 0 && node != nullptr;
       group = (group - 1) / kWidth) {
    node = node->children[(group - 1) % kWidth].get();
  }
  return node != nullptr ? node->positions[stream % kWidth] : 0;
}

void Clock::set(std::uint32_t stream, std::uint64_t position) {
  root_ = with_position(root_, stream / kWidth, stream % kWidth, position);
}

void Clock::merge(const Clock& other) { root_ = merged(root_, other.root_); }

bool Clock::covers(const Clock& other) const {
  return all_ahead(other.root_.get(), root_.get(),
                   [](std::uint32_t, std::uint64_t) { return false; });
}

void Clock::for_each_ahead_of(const Clock& other, const Visit& visit) const {
  all_ahead(root_.get(), other.root_.get(), [&](std::uint32_t stream, std::uint64_t position) {
    visit(stream, position);
    return true;
  });
}

}  // namespace warpbox::runtime
