#include "ptx/passes/control_regions.h"

#include "base/graph.h"

namespace warpbox::ptx {

// Cooper, Harvey and Kennedy's dominator algorithm, on the reversed graph. Its node 0 is the end of
// the function, and node n + 1 is block n.
void ControlRegions::find_joins() {
  const std::uint32_t nodes = blocks_.size() + 1;
  base::Successors forwards(nodes), backwards(nodes);
  for (std::uint32_t node = 1; node < nodes; ++node) {
    const BasicBlock& block = blocks_[node - 1];
    forwards[node] = {block.next == kNone ? 0 : block.next + 1};
    if (block.taken != kNone) forwards[node].push_back(block.taken + 1);
    for (const std::uint32_t successor : forwards[node]) backwards[successor].push_back(node);
  }
  const std::vector<std::uint32_t> order = base::reverse_postorder(backwards);
  std::vector<std::uint32_t> place(nodes), parent(nodes, kNone);
  for (std::uint32_t index = 0; index < order.size(); ++index) place[order[index]] = index;
  const auto common = [&](std::uint32_t a, std::uint32_t b) {
    while (a != b && spend()) {
      std::uint32_t& deeper = place[a] > place[b] ? a : b;
      deeper = parent[deeper];
    }
    return a == b ? a : 0;
  };

  parent[0] = 0;
  for (bool changed = true; changed && spend(nodes);) {
    changed = false;
    for (const std::uint32_t node : std::span(order).subspan(1)) {
      std::uint32_t found = kNone;
      for (const std::uint32_t successor : forwards[node]) {
        if (parent[successor] == kNone) continue;
        found = found == kNone ? successor : common(found, successor);
      }
      changed |= found != parent[node];
      parent[node] = found;
    }
  }
  for (std::uint32_t node = 1; node < nodes; ++node) {
    joins_.push_back(parent[node] == kNone || parent[node] == 0 ? kNone : parent[node] - 1);
  }
}

std::uint32_t ControlRegions::join(std::uint32_t block) {
  if (joins_.empty()) find_joins();
  return joins_[block];
}

std::vector<std::uint32_t> ControlRegions::side(std::uint32_t branch, std::uint32_t start) {
  return walk(start, join(branch), branch);
}

std::vector<std::uint32_t> ControlRegions::walk(std::uint32_t start, std::uint32_t stop,
                                                std::uint32_t also_stop) {
  visited_.resize(blocks_.size());
  ++walks_;
  std::vector<std::uint32_t> found;
  const auto visit = [&](std::uint32_t block) {
    if (block == kNone || block == stop || block == also_stop || visited_[block] == walks_) return;
    visited_[block] = walks_;
    found.push_back(block);
  };
  visit(start);
  for (std::size_t index = 0; index < found.size(); ++index) {
    const BasicBlock& block = blocks_[found[index]];
    if (!spend(1 + block.operations.size())) return {};
    visit(block.taken);
    visit(block.next);
  }
  return found;
}

}  // namespace warpbox::ptx
