#include "check/race/tick_map.h"

#include <algorithm>
#include <bit>

namespace warpbox::check {

void TickMap::Node::destroy(Node* node) { delete node; }

unsigned TickMap::levels_for(std::uint64_t keys) {
  const auto bits = std::min(32U, static_cast<unsigned>(std::bit_width(keys - 1)));
  return std::max(1U, (bits + kBits - 1) / kBits);
}

const TickMap::Node* TickMap::leaf(std::uint32_t key) const {
  const Node* node = root_.get();
  while (node != nullptr && node->level > 1) {
    node = node->children[(key >> (node->level - 1) * kBits) % kWidth].get();
  }
  return node;
}

std::uint32_t TickMap::at(std::uint32_t key) const {
  const Node* node = leaf(key);
  return node != nullptr ? node->ticks[key % kWidth] : 0;
}

bool TickMap::all_reach(std::uint32_t first, std::uint32_t keys, std::uint32_t tick) const {
  for (; keys != 0; keys >>= kWidth, first += kWidth) {
    if (keys % (1U << kWidth) == 0) continue;
    const Node* node = leaf(first);
    if (node == nullptr) return false;
    for (unsigned i = 0; i < kWidth; ++i) {
      if ((keys >> i & 1) != 0 && node->ticks[i] < tick) return false;
    }
  }
  return true;
}

void TickMap::raise(std::uint32_t key, std::uint32_t tick, unsigned levels) {
  if (at(key) >= tick) return;
  Link* link = &root_;
  for (unsigned level = levels;; --level) {
    if (!*link) {
      *link = new Node{.level = level};
    } else if ((*link)->users > 1) {  // Others still need the old one.
      *link = new Node{.children = (*link)->children, .ticks = (*link)->ticks, .level = level};
    }
    if (level == 1) break;
    link = &(*link)->children[(key >> (level - 1) * kBits) % kWidth];
  }
  (*link)->ticks[key % kWidth] = tick;
}

// Returns one of its arguments whenever that is the answer, which is what keeps nodes shared.
TickMap::Link TickMap::joined(const Link& a, const Link& b) {
  if (!a || a == b) return b;
  if (!b) return a;
  if (a->level == 1) {
    Node result{.level = 1};
    for (unsigned i = 0; i < kWidth; ++i) result.ticks[i] = std::max(a->ticks[i], b->ticks[i]);
    if (result.ticks == b->ticks) return b;
    return result.ticks == a->ticks ? a : new Node(std::move(result));
  }
  std::array<Link, kWidth> merged;  // Only where both have a child, and these differ.
  bool is_a = true, is_b = true;
  for (unsigned i = 0; i < kWidth; ++i) {
    const Link &left = a->children[i], &right = b->children[i];
    if (left == right) continue;
    if (left && right) merged[i] = joined(left, right);
    is_a &= !right || (left && merged[i] == left);
    is_b &= !left || (right && merged[i] == right);
  }
  if (is_a || is_b) return is_b ? b : a;
  for (unsigned i = 0; i < kWidth; ++i) {
    if (!merged[i]) merged[i] = a->children[i] ? a->children[i] : b->children[i];
  }
  return new Node{.children = std::move(merged), .level = a->level};
}

}  // namespace warpbox::check
