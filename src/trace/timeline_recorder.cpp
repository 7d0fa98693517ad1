#include "trace/timeline_recorder.h"

#include <algorithm>
#include <map>
#include <utility>

namespace warpbox::trace {

void TimelineRecorder::launch_started(const machine::Launch& launch) {
  const bool first_launch = kernels_seen_.insert(launch.kernel->symbol).second;
  recording_ = first_launch || spans_in_run_ < limits_.run;
  timeline_ = {};
  blocks_per_sm_ = std::max(launch.occupancy.blocks_per_sm, 1U);
  resident_.assign(launch.block_slots, kNone);
  last_span_.clear();
  latest_cycle_ = horizon_ = 0;
}

void TimelineRecorder::block_started(const machine::WarpId& block, std::uint64_t cycle) {
  latest_cycle_ = std::max(latest_cycle_, cycle);
  const std::size_t limit = limits_.blocks + (block.sm == 0 ? limits_.sm0_blocks : 0);
  if (!recording_ || timeline_.blocks.size() >= limit) {
    ++timeline_.blocks_left_out;
    return;
  }
  resident_[block.block_slot] = timeline_.blocks.size();
  timeline_.blocks.push_back(
      {block.block, block.sm, block.block_slot % blocks_per_sm_, cycle, cycle});
}

void TimelineRecorder::block_finished(const machine::WarpId& block, std::uint64_t cycle) {
  latest_cycle_ = std::max(latest_cycle_, cycle);
  const std::size_t index = std::exchange(resident_[block.block_slot], kNone);
  if (index != kNone) timeline_.blocks[index].end = std::max(cycle, timeline_.blocks[index].start);
}

bool TimelineRecorder::extends_last_span(const WarpSpan& span) {
  if (span.slot >= last_span_.size()) last_span_.resize(span.slot + 1, kNone);
  if (last_span_[span.slot] == kNone) return false;
  WarpSpan& last = timeline_.warps[last_span_[span.slot]];
  if (last.end != span.start || last.block != span.block || last.state != span.state ||
      last.line != span.line) {
    return false;
  }
  last.end = span.end;
  return true;
}

void TimelineRecorder::warp_span(const WarpSpan& span) {
  latest_cycle_ = std::max(latest_cycle_, span.end);
  if (span.end <= span.start || extends_last_span(span)) return;

  // A span arrives when it ends, so long waits that began before the horizon are still to come.
  const std::size_t kept = timeline_.warps.size();
  if (kept < limits_.warp_spans) horizon_ = std::max(horizon_, span.start);
  if (!recording_ || span.start > horizon_ || kept >= 2 * limits_.warp_spans) {
    ++timeline_.warp_spans_left_out;
    return;
  }
  last_span_[span.slot] = kept;
  timeline_.warps.push_back(span);
}

/// After its last warp exits, a block keeps its place until memory has taken its stores and
/// atomics. Behind a queue of atomics that is most of its life, so it must not look idle.
void TimelineRecorder::add_draining() {
  struct Ending {
    std::uint64_t last_exit = 0;
    std::map<std::uint32_t, std::uint32_t> slots;  ///< By warp.
  };
  std::map<std::uint64_t, Ending> endings;
  for (const WarpSpan& span : timeline_.warps) {
    Ending& ending = endings[span.block];
    ending.last_exit = std::max(ending.last_exit, span.end);
    ending.slots[span.warp] = span.slot;
  }
  for (const BlockSpan& block : timeline_.blocks) {
    const auto ending = endings.find(block.block);
    const bool complete = timeline_.warp_spans_left_out == 0 || block.end <= horizon_;
    if (ending == endings.end() || !complete || ending->second.last_exit >= block.end) continue;
    for (const auto& [warp, slot] : ending->second.slots) {
      timeline_.warps.push_back(
          {block.block, warp, slot, WarpState::Memory, 0, ending->second.last_exit, block.end});
    }
  }
}

void TimelineRecorder::launch_finished() {
  add_draining();
  // Blocks that a deadlock or the budget cut short were resident to the end.
  for (const std::size_t index : resident_) {
    if (index == kNone) continue;
    timeline_.blocks[index].end = latest_cycle_;
    timeline_.blocks[index].finished = false;
  }
  spans_in_run_ += timeline_.blocks.size() + timeline_.warps.size();
}

void TimelineRecorder::add_to(LaunchStats& stats) {
  stats.timeline = take();
  // Only SM 0 tells of its warps, so the launch may have gone on for longer than was heard.
  for (BlockSpan& block : stats.timeline.blocks) {
    if (!block.finished) block.end = std::max(block.end, stats.cycles);
  }
}

Timeline TimelineRecorder::take() {
  timeline_.blocks.shrink_to_fit();
  timeline_.warps.shrink_to_fit();
  return std::exchange(timeline_, {});
}

}  // namespace warpbox::trace
