#include "trace/touches/write_order.h"

namespace warpbox::trace {

void WriteOrder::start_launch(const machine::Launch& launch) {
  blocks_.assign(launch.block_slots, {});
  block_size_ = launch.threads_per_block;
  now_ = 1;
  fence_ = 0;
}

void WriteOrder::warp_sync(const machine::WarpId& who, machine::LaneMask lanes) {
  std::vector<Meeting>& meetings = blocks_[who.block_slot].meetings;
  meetings.resize(block_size_ + ptx::kWarpSize);  // The last warp may be short.
  ++now_;
  for (const unsigned lane : machine::EachLane{lanes}) {
    meetings[who.warp * ptx::kWarpSize + lane] = {now_, lanes};
  }
}

Written WriteOrder::after(const Write& earlier, const machine::WarpId& who,
                          std::uint32_t thread) const {
  if (earlier.time == 0 || earlier.thread == thread) return Written::Once;
  const Block& block = blocks_[who.block_slot];
  const std::uint32_t first = static_cast<std::uint32_t>(who.block) * block_size_;
  const std::uint32_t theirs = earlier.thread - first, mine = thread - first;
  if (theirs < block_size_) {
    if (block.barrier > earlier.time) return Written::InTurn;
    if (theirs / ptx::kWarpSize == who.warp && !block.meetings.empty()) {
      const Meeting &their_last = block.meetings[theirs], &my_last = block.meetings[mine];
      if (their_last.time > earlier.time && my_last.time > earlier.time) {
        const bool met = (my_last.lanes >> theirs % ptx::kWarpSize & 1) != 0 ||
                         (their_last.lanes >> mine % ptx::kWarpSize & 1) != 0;
        return met ? Written::InTurn : Written::Fenced;
      }
    }
  }
  return fence_ > earlier.time ? Written::Fenced : Written::Twice;
}

}  // namespace warpbox::trace
