#include "check/race/happens_before.h"

#include <algorithm>
#include <utility>

#include "machine/launch.h"

namespace warpbox::check {
namespace {

using ptx::Scope;

// Global addresses are far above any offset in shared memory.
std::uint64_t address_of(const Access& access, unsigned lane) {
  return (access.allocation != nullptr ? access.allocation->base : 0) + access.offset(lane);
}

bool reaches_other_blocks(const Access& access) {
  return access.allocation != nullptr && access.instruction->scope != Scope::Block;
}

}  // namespace

bool Knowledge::covers_thread(Stamp stamp) const {
  const bool is_newest = stamp.thread / kWarpSize == newest.warp &&
                         (newest.lanes >> stamp.thread % kWarpSize & 1) != 0;
  return (is_newest && stamp.tick < newest.tick) || stamp.tick < threads.at(stamp.thread);
}

void Knowledge::add(WarpStamp stamp, unsigned levels) {
  thread_levels = levels;
  if (stamp.warp == newest.warp && stamp.tick == newest.tick) {
    newest.lanes |= stamp.lanes;
    return;
  }
  WarpStamp older = std::exchange(newest, stamp);
  if (older.warp == newest.warp) {
    if (older.tick > newest.tick) std::swap(older, newest);
    older.lanes &= ~newest.lanes;
  }
  for (const unsigned lane : EachLane{older.lanes}) {
    threads.raise(older.warp * kWarpSize + lane, older.tick, levels);
  }
}

void HappensBefore::Clocks::join(const Clocks& other) {
  known.join(other.known);
  seen.join(other.seen);
  fenced.join(other.fenced);
}

void HappensBefore::ThreadOrder::settle_last_read() {
  seen.join(last_read);
  last_read = {};
  sequence_read = 0;
}

void HappensBefore::start_launch(const Launch& launch) {
  warps_per_block_ = (launch.threads_per_block + kWarpSize - 1) / kWarpSize;
  block_shift_ = std::bit_width(warps_per_block_ * kWarpSize - 1);
  const std::uint64_t blocks = std::min(launch.config.grid.volume(), std::uint64_t{1} << 32);
  block_levels_ = TickMap::levels_for(blocks);
  thread_levels_ = TickMap::levels_for(blocks << block_shift_);
  has_fences_ = launch.has_fences;
  has_warp_syncs_ = false;
  for_each_instruction(launch, [&](const ptx::Instruction& instruction) {
    has_warp_syncs_ |= instruction.is_syncwarp();
  });
  if (blocks_.size() < launch.block_slots) blocks_.resize(launch.block_slots);
  sequences_.clear();
}

// The clock of a block slot runs on from block to block, so all that earlier blocks left is in its
// past.
void HappensBefore::start_block(const WarpId& who) {
  BlockOrder& block = blocks_[who.block_slot];
  const std::uint32_t tick = block.tick + 1;
  block = {};
  block.tick = block.barrier_tick = tick;
  if (has_fences_ || has_warp_syncs_) block.warps.resize(warps_per_block_);
}

void HappensBefore::barrier(const WarpId& who) {
  BlockOrder& block = blocks_[who.block_slot];
  block.barrier_tick = ++block.tick;
  for (WarpOrder& warp : block.warps) {
    for (ThreadOrder& thread : warp.threads) {
      thread.settle_last_read();
      block.join(thread);
    }
    warp.threads.clear();
    warp.lane_ticks.clear();
  }
}

void HappensBefore::warp_sync(const WarpId& who, LaneMask lanes) {
  BlockOrder& block = blocks_[who.block_slot];
  WarpOrder& warp = block.warps[who.warp];
  ++block.tick;
  if (lanes == kAllLanes) {
    warp.sync_tick = block.tick;
  } else {
    warp.lane_ticks.resize(kWarpSize);
    LaneTicks common{};
    for (const unsigned lane : EachLane{lanes}) {
      for (unsigned other = 0; other < kWarpSize; ++other) {
        common[other] = std::max(common[other], warp.lane_ticks[lane][other]);
      }
      common[lane] = block.tick;
    }
    for (const unsigned lane : EachLane{lanes}) warp.lane_ticks[lane] = common;
  }

  if (warp.threads.empty()) return;
  Clocks common;
  for (const unsigned lane : EachLane{lanes}) {
    warp.threads[lane].settle_last_read();
    common.join(warp.threads[lane]);
  }
  for (const unsigned lane : EachLane{lanes}) warp.threads[lane] = {common};
}

HappensBefore::ThreadOrder& HappensBefore::thread_order(const WarpId& who, unsigned lane) {
  std::vector<ThreadOrder>& threads = blocks_[who.block_slot].warps[who.warp].threads;
  threads.resize(kWarpSize);
  return threads[lane];
}

// Spells out what the hierarchy otherwise implies, for a thread in another block to use.
Knowledge HappensBefore::all_known_to(const WarpId& who, unsigned lane) {
  BlockOrder& block = blocks_[who.block_slot];
  const WarpOrder& warp = block.warps[who.warp];
  const Stamp first = stamp(who, 0);
  block.known.blocks.raise(block_of(first.thread), block.barrier_tick, block_levels_);

  Knowledge result = block.known;
  result.join(thread_order(who, lane).known);
  if (warp.sync_tick > block.barrier_tick || !warp.lane_ticks.empty()) {
    for (unsigned other = 0; other < kWarpSize; ++other) {
      const std::uint32_t partial = warp.lane_ticks.empty() ? 0 : warp.lane_ticks[lane][other];
      result.threads.raise(first.thread + other, std::max(warp.sync_tick, partial), thread_levels_);
    }
  }
  result.add({first.thread / kWarpSize, block.tick, 1U << lane}, thread_levels_);
  return result;
}

void HappensBefore::fence(const WarpId& who, LaneMask lanes, Scope scope) {
  BlockOrder& block = blocks_[who.block_slot];
  ++block.tick;
  for (const unsigned lane : EachLane{lanes}) {
    ThreadOrder& thread = thread_order(who, lane);
    thread.settle_last_read();
    thread.known.join(block.seen.block);
    thread.known.join(std::exchange(thread.seen.block, {}));
    if (scope != Scope::Block) {
      thread.known.join(block.seen.device);
      thread.known.join(std::exchange(thread.seen.device, {}));
    }
    thread.fenced.block = all_known_to(who, lane);
    if (scope != Scope::Block) thread.fenced.device = thread.fenced.block;
    thread.sequence_written = 0;
  }
}

HappensBefore::ReleaseSequence* HappensBefore::find_sequence(const Access& access, unsigned lane) {
  ReleaseSequences& sequences =
      access.allocation != nullptr ? sequences_ : blocks_[access.who.block_slot].sequences;
  const auto found = sequences.find(address_of(access, lane));
  return found != sequences.end() ? &found->second : nullptr;
}

// Other blocks' parts of a global sequence stay behind, and are told from a later one by their id.
void HappensBefore::end_sequence(const Access& access, unsigned lane) {
  ReleaseSequences& sequences =
      access.allocation != nullptr ? sequences_ : blocks_[access.who.block_slot].sequences;
  sequences.erase(address_of(access, lane));
}

void HappensBefore::strong_read(const Access& access, unsigned lane) {
  const ptx::Instruction& instruction = *access.instruction;
  const ReleaseSequence* sequence = find_sequence(access, lane);
  if (sequence == nullptr || instruction.reduction) return;
  Scoped found;
  if (reaches_other_blocks(access)) found.device = sequence->released;
  const ReleaseSequences& own = blocks_[access.who.block_slot].sequences;
  const auto part = own.find(address_of(access, lane));
  if (part != own.end() && part->second.id == sequence->id) found.block = part->second.released;

  ThreadOrder& thread = thread_order(access.who, lane);
  if (instruction.acquires()) {
    thread.known.join(found.block);
    thread.known.join(found.device);
    return;
  }
  const std::uint64_t read = sequence->id << 1 | (reaches_other_blocks(access) ? 1 : 0);
  if (thread.sequence_read != read) thread.settle_last_read();
  thread.sequence_read = read;
  thread.last_read = std::move(found);
}

void HappensBefore::strong_write(const Access& access, unsigned lane) {
  const ptx::Instruction& instruction = *access.instruction;
  BlockOrder& block = blocks_[access.who.block_slot];
  const std::uint32_t me = stamp(access.who, lane).thread;
  const bool releases = instruction.releases();
  ReleaseSequence* sequence = find_sequence(access, lane);
  // A thread's own later stores carry its release on.
  if (sequence != nullptr && instruction.op == ptx::Op::Store && sequence->releaser != me + 1) {
    end_sequence(access, lane);
    sequence = nullptr;
  }
  if (!releases && block.fenced.block.empty() && block.warps[access.who.warp].threads.empty()) {
    return;
  }

  ThreadOrder& thread = thread_order(access.who, lane);
  if (!releases && sequence != nullptr && thread.sequence_written == sequence->id) return;
  Scoped released = block.fenced;
  released.join(thread.fenced);
  if (releases) {
    ++block.tick;
    released.block = released.device = all_known_to(access.who, lane);
  }
  if (released.block.empty()) return;

  const std::uint64_t address = address_of(access, lane);
  if (sequence == nullptr) {
    sequence = &(access.allocation != nullptr ? sequences_ : block.sequences)[address];
    sequence->id = ++sequence_count_;
  }
  if (releases) sequence->releaser = me + 1;
  if (reaches_other_blocks(access)) sequence->released.join(released.device);
  if (access.allocation == nullptr || reaches_other_blocks(access)) {
    thread.sequence_written = sequence->id;
  }
  ReleaseSequence& part = block.sequences[address];
  if (part.id != sequence->id) part = {sequence->id};
  part.released.join(released.block);
}

void HappensBefore::weak_write(const Access& access) {
  if ((access.allocation != nullptr ? sequences_ : blocks_[access.who.block_slot].sequences)
          .empty()) {
    return;
  }
  for (const unsigned lane : EachLane{access.lanes}) end_sequence(access, lane);
}

Standpoint HappensBefore::hold(const Access& access) {
  BlockOrder& block = blocks_[access.who.block_slot];
  Standpoint standpoint{.tick = block.tick, .barrier_tick = block.barrier_tick};
  if (has_warp_syncs_) standpoint.lane_ticks = block.warps[access.who.warp].lane_ticks;
  if (!has_fences_) return standpoint;
  // Each lane's release will tick, and must not cover what the lane does meanwhile.
  if (access.instruction->releases()) block.tick += std::popcount(access.lanes);
  standpoint.known = block.known;
  standpoint.fenced = block.fenced;
  standpoint.threads.resize(std::popcount(access.lanes));
  const std::vector<ThreadOrder>& threads = block.warps[access.who.warp].threads;
  if (threads.empty()) return standpoint;
  auto saved = standpoint.threads.begin();
  for (const unsigned lane : EachLane{access.lanes}) {
    const ThreadOrder& thread = threads[lane];
    *saved++ = {.known = thread.known,
                .fenced = thread.fenced,
                .sequence_written = thread.sequence_written};
  }
  return standpoint;
}

void HappensBefore::swap_standpoint(const Access& access, Standpoint& standpoint) {
  BlockOrder& block = blocks_[access.who.block_slot];
  std::swap(block.tick, standpoint.tick);
  std::swap(block.barrier_tick, standpoint.barrier_tick);
  if (has_warp_syncs_) block.warps[access.who.warp].lane_ticks.swap(standpoint.lane_ticks);
  if (!has_fences_) return;
  std::swap(block.known, standpoint.known);
  std::swap(block.fenced, standpoint.fenced);
  auto saved = standpoint.threads.begin();
  for (const unsigned lane : EachLane{access.lanes}) {
    ThreadOrder& thread = thread_order(access.who, lane);
    std::swap(thread.known, saved->known);
    std::swap(thread.fenced, saved->fenced);
    std::swap(thread.sequence_written, saved->sequence_written);
    ++saved;
  }
}

bool HappensBefore::covers(const Knowledge& knowledge, Stamp stamp) const {
  return stamp.tick < knowledge.blocks.at(block_of(stamp.thread)) || knowledge.covers_thread(stamp);
}

bool HappensBefore::is_known(Stamp earlier, const WarpId& who, std::uint32_t thread) const {
  const BlockOrder& block = blocks_[who.block_slot];
  const WarpOrder& warp = block.warps[who.warp];
  const unsigned lane = thread % kWarpSize;
  if (earlier.thread / kWarpSize == thread / kWarpSize) {
    if (earlier.tick < warp.sync_tick) return true;
    if (!warp.lane_ticks.empty() &&
        earlier.tick < warp.lane_ticks[lane][earlier.thread % kWarpSize]) {
      return true;
    }
  }
  return covers(block.known, earlier) ||
         (!warp.threads.empty() && covers(warp.threads[lane].known, earlier));
}

bool HappensBefore::precedes_after_fence(Stamp earlier, const WarpId& who, unsigned lane) const {
  if (!has_fences_) return false;
  const auto in = [&](const Scoped& seen) {
    return covers(seen.block, earlier) || covers(seen.device, earlier);
  };
  const BlockOrder& block = blocks_[who.block_slot];
  const std::vector<ThreadOrder>& threads = block.warps[who.warp].threads;
  return in(block.seen) ||
         (!threads.empty() && (in(threads[lane].seen) || in(threads[lane].last_read)));
}

}  // namespace warpbox::check
