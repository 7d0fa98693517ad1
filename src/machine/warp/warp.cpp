#include "machine/warp/warp.h"

#include <algorithm>
#include <cstring>

namespace warpbox::machine {
namespace {

void merge_groups(std::vector<Group>& groups) {
  for (std::size_t i = 0; i < groups.size(); ++i) {
    for (std::size_t j = groups.size() - 1; j > i; --j) {
      Group &a = groups[i], &b = groups[j];
      if (a.pc != b.pc || a.wait != b.wait || a.calls != b.calls) continue;
      a.lanes |= b.lanes;
      // Otherwise a spinning group could regain its turn for ever by merging with its own
      // offshoots.
      a.yielded |= b.yielded;
      std::swap(b, groups.back());
      groups.pop_back();
    }
  }
}

bool runs_before(const Group& a, const Group& b) {
  const auto rank = [](const Group& group) {
    return std::tuple(group.wait != Wait::None, group.yielded, ~group.calls.size(), group.pc);
  };
  return rank(a) < rank(b);
}

void grow_local(Warp& warp, std::uint32_t bytes) {
  if (bytes <= warp.local_stride) return;
  // Doubling keeps deep recursion from copying the stacks at every call.
  const std::uint32_t stride = std::max(bytes, 2 * warp.local_stride);
  if (warp.local_stride == 0) {
    warp.local.assign(std::size_t{stride} * kWarpSize, std::byte{});
  } else {
    std::vector<std::byte> grown(std::size_t{stride} * kWarpSize);
    for (std::size_t lane = 0; lane < kWarpSize; ++lane) {
      std::memcpy(&grown[lane * stride], &warp.local[lane * warp.local_stride], warp.local_stride);
    }
    warp.local = std::move(grown);
  }
  warp.local_stride = stride;
}

std::size_t footprint_bytes(const Warp& warp) {
  return warp.narrow.size() + warp.wide.size() + std::size_t{warp.local_stride} * kWarpSize;
}

}  // namespace

void start_threads(Warp& warp, unsigned threads, const ptx::Function& kernel) {
  warp.born = warp.alive = kAllLanes >> (kWarpSize - threads);
  warp.groups.clear();
  warp.groups.push_back({.lanes = warp.alive, .pc = kernel.entry});
  regroup(warp);
  // Registers start as zero, so that reading one too early gives the same in every run.
  warp.narrow.clear(std::size_t{kernel.narrow_rows} * ptx::kNarrowRowBytes);
  warp.wide.clear(std::size_t{kernel.wide_rows} * ptx::kWideRowBytes);
  warp.predicates.clear(std::size_t{kernel.predicates} * ptx::kPredicateBytes);
  warp.stack_bytes = warp.local_stride = 0;
  warp.undefined.clear();
  if (kernel.local_bytes != 0) reserve_frame(warp, {}, kernel);
}

Group& split(Warp& warp, std::size_t index, LaneMask lanes) {
  warp.groups.push_back(warp.groups[index]);
  warp.groups[index].lanes &= ~lanes;
  warp.groups.back().lanes = lanes;
  return warp.groups.back();
}

bool regroup_several(Warp& warp) {
  std::vector<Group>& groups = warp.groups;
  merge_groups(groups);
  if (groups.size() <= 1) return !groups.empty() && regroup(warp);

  warp.join_pc = kNoJoin;
  const auto best = std::min_element(groups.begin(), groups.end(), runs_before);
  if (best != groups.begin()) std::iter_swap(groups.begin(), best);
  const Group& running = groups[0];
  if (running.yielded && running.wait == Wait::None) {  // All have had their turn.
    for (Group& group : groups) group.yielded = false;
  }
  for (const Group& other : groups) {
    if (other.wait == Wait::None && other.pc > running.pc) {
      warp.join_pc = std::min(warp.join_pc, other.pc);
    }
  }
  return running.wait == Wait::None;
}

std::size_t reserve_frame(Warp& warp, const Frame& frame, const ptx::Function& function) {
  const std::size_t before = footprint_bytes(warp);
  warp.narrow.grow(frame.narrow + std::size_t{function.narrow_rows} * ptx::kNarrowRowBytes);
  warp.wide.grow(frame.wide + std::size_t{function.wide_rows} * ptx::kWideRowBytes);
  warp.predicates.grow(frame.predicates + std::size_t{function.predicates} * ptx::kPredicateBytes);
  grow_local(warp, frame.local + function.local_bytes);
  return footprint_bytes(warp) - before;
}

}  // namespace warpbox::machine
