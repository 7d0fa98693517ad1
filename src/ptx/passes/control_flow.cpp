// Puts a function's blocks in the order that lets divergent lanes meet again.
//
// PTX marks no joins. The machine always runs the lanes with the lowest PC, so lanes that jump
// ahead wait for the rest, provided that a join comes after all its branches, that a loop is one
// unbroken range, and that it jumps back only from its very end.
#include <algorithm>
#include <queue>

#include "base/graph.h"
#include "ptx/passes/passes.h"

namespace warpbox::ptx {
namespace {

using Blocks = std::vector<BasicBlock>;

std::array<std::uint32_t*, 2> edges_of(BasicBlock& block) { return {&block.taken, &block.next}; }

/// Keeps only the blocks in `order`, and renumbers all references to them.
void permute(Blocks& blocks, const std::vector<std::uint32_t>& order) {
  std::vector<std::uint32_t> place(blocks.size(), kNone);
  Blocks sorted;
  sorted.reserve(order.size());
  for (const std::uint32_t old : order) {
    place[old] = sorted.size();
    sorted.push_back(std::move(blocks[old]));
    sorted.back().predecessors.clear();
  }
  for (std::uint32_t index = 0; index < sorted.size(); ++index) {
    BasicBlock& block = sorted[index];
    for (std::uint32_t* reference : {&block.taken, &block.next, &block.loop, &block.preheader}) {
      if (*reference != kNone) *reference = place[*reference];
    }
    for (const std::uint32_t* edge : edges_of(block)) {
      if (*edge != kNone) sorted[*edge].predecessors.push_back(index);
    }
  }
  blocks = std::move(sorted);
}

/// In this order only the edges that close a cycle go backwards.
void sort_in_reverse_postorder(Blocks& blocks) {
  base::Successors graph(blocks.size());
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    for (const std::uint32_t* edge : edges_of(blocks[index])) {
      if (*edge != kNone) graph[index].push_back(*edge);
    }
  }
  permute(blocks, base::reverse_postorder(graph));
}

/// Gives each loop one way in and one way back. Lanes that `continue` wait in the latch.
void add_preheaders_and_latches(Blocks& blocks) {
  const std::uint32_t count = blocks.size();
  for (std::uint32_t header = 0; header < count; ++header) {
    blocks[header].loop = blocks[header].preheader = kNone;
    const std::vector<std::uint32_t> predecessors = std::move(blocks[header].predecessors);
    if (predecessors.empty() || predecessors.back() < header) continue;
    const std::uint32_t preheader = blocks.size(), latch = preheader + 1;
    blocks.push_back({.next = header,
                      .location = blocks[predecessors.front()].location,
                      .rank = blocks[header].rank});
    blocks.push_back(
        {.next = header, .location = blocks[predecessors.back()].location, .rank = kNone});
    blocks[header].preheader = preheader;
    for (const std::uint32_t from : predecessors) {
      for (std::uint32_t* edge : edges_of(blocks[from])) {
        if (*edge == header) *edge = from < header ? preheader : latch;
      }
    }
  }
}

/// The algorithm of Cooper, Harvey and Kennedy. Returns each block's immediate dominator.
std::vector<std::uint32_t> find_dominators(const Blocks& blocks, Budget& work) {
  std::vector<std::uint32_t> parent(blocks.size(), kNone);
  parent[0] = 0;
  for (bool changed = true; changed;) {
    changed = false;
    work.spend(blocks.size());
    for (std::uint32_t index = 1; index < blocks.size(); ++index) {
      std::uint32_t common = kNone;
      const auto& predecessors = blocks[index].predecessors;
      for (auto from = predecessors.rbegin(); from != predecessors.rend(); ++from) {
        if (parent[*from] == kNone) continue;
        if (common == kNone) common = *from;
        for (std::uint32_t other = *from; other != common; work.spend()) {
          std::uint32_t& later = other > common ? other : common;
          later = parent[later];
        }
      }
      changed = changed || parent[index] != common;
      parent[index] = common;
    }
  }
  return parent;
}

void number_dominator_tree(Blocks& blocks, const std::vector<std::uint32_t>& parent) {
  std::vector<std::uint32_t> size(blocks.size(), 1), next_child(blocks.size(), 1);
  for (std::size_t index = blocks.size() - 1; index > 0; --index) {
    size[parent[index]] += size[index];
  }
  blocks[0].tree_begin = 0;
  blocks[0].tree_end = size[0];
  for (std::size_t index = 1; index < blocks.size(); ++index) {
    BasicBlock& block = blocks[index];
    block.tree_begin = next_child[parent[index]];
    block.tree_end = next_child[parent[index]] = block.tree_begin + size[index];
    next_child[index] = block.tree_begin + 1;
  }
}

/// A loop is all that reaches its latch without passing its header. A cycle that `goto` can enter
/// in the middle is no loop here: it runs correctly, but its lanes may stay apart for longer.
void find_loops(Blocks& blocks, Budget& work) {
  for (std::uint32_t header = blocks.size(); header-- > 0;) {
    if (blocks[header].preheader == kNone) continue;
    const std::uint32_t latch = blocks[header].predecessors.back();
    if (latch < header || !blocks[header].dominates(blocks[latch])) {
      blocks[header].preheader = kNone;
      continue;
    }
    blocks[header].loop = header;
    for (std::vector<std::uint32_t> pending{latch}; !pending.empty();) {
      std::uint32_t index = pending.back();
      pending.pop_back();
      // An inner loop belongs wherever its preheader does.
      for (; blocks[index].loop != kNone && blocks[index].loop != header; work.spend()) {
        index = blocks[blocks[index].loop].preheader;
      }
      BasicBlock& block = blocks[index];
      if (block.loop == header) continue;
      block.loop = header;
      pending.insert(pending.end(), block.predecessors.begin(), block.predecessors.end());
    }
  }
}

/// A topological order that finishes a loop before leaving it, and otherwise follows the text.
std::vector<std::uint32_t> layout_order(Blocks& blocks) {
  using Ready = std::pair<std::uint32_t, std::uint32_t>;  // Rank and block.
  std::unordered_map<std::uint32_t, std::priority_queue<Ready, std::vector<Ready>, std::greater<>>>
      ready_in_loop;
  std::vector<std::uint32_t> order, open_loops{kNone}, waiting(blocks.size());
  for (std::uint32_t index = 0; index < blocks.size(); ++index) {
    for (const std::uint32_t from : blocks[index].predecessors) {
      waiting[index] += from < index ? 1 : 0;
    }
  }
  ready_in_loop[kNone].emplace(0, 0);
  while (!open_loops.empty()) {
    auto& ready = ready_in_loop[open_loops.back()];
    if (ready.empty()) {
      if (open_loops.back() != kNone) blocks[open_loops.back()].loop_end = order.size();
      open_loops.pop_back();
      continue;
    }
    const std::uint32_t index = ready.top().second;
    ready.pop();
    order.push_back(index);
    if (blocks[index].loop == index) open_loops.push_back(index);
    for (const std::uint32_t* edge : edges_of(blocks[index])) {
      if (*edge == kNone || *edge <= index || --waiting[*edge] != 0) continue;
      const BasicBlock& next = blocks[*edge];
      ready_in_loop[next.loop == *edge ? blocks[next.preheader].loop : next.loop].emplace(next.rank,
                                                                                          *edge);
    }
  }
  return order;
}

}  // namespace

void arrange_blocks(Body& body, Budget& work) {
  Blocks& blocks = body.blocks;
  sort_in_reverse_postorder(blocks);
  add_preheaders_and_latches(blocks);
  sort_in_reverse_postorder(blocks);
  number_dominator_tree(blocks, find_dominators(blocks, work));
  find_loops(blocks, work);
  permute(blocks, layout_order(blocks));
}

}  // namespace warpbox::ptx
