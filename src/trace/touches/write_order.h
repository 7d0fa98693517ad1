// What lies between two writes to one place: a barrier, a __syncwarp, a fence or nothing.
//
// This is far less than the race checker knows. It follows no chain of fences and flags, so after
// any fence it says only that the writes may be in order.
#pragma once

#include <warpbox/touches.h>

#include "machine/events.h"

namespace warpbox::trace {

struct Write {
  std::uint32_t thread = 0;
  std::uint32_t pc = 0;
  std::uint32_t time = 0;  ///< From WriteOrder::now. 0 stands for no write.
};

class WriteOrder {
 public:
  void start_launch(const machine::Launch& launch);
  void barrier(const machine::WarpId& block) { blocks_[block.block_slot].barrier = ++now_; }
  void warp_sync(const machine::WarpId& who, machine::LaneMask lanes);
  void fence() { fence_ = ++now_; }

  std::uint32_t now() const { return now_; }
  std::uint32_t first_thread(const machine::WarpId& who) const {
    return static_cast<std::uint32_t>(who.block) * block_size_ + who.warp * ptx::kWarpSize;
  }
  bool same_block(const Write& a, const Write& b) const {
    return a.thread / block_size_ == b.thread / block_size_;
  }
  /// Once, InTurn, Fenced or Twice, for a write that `thread` of this warp makes now.
  Written after(const Write& earlier, const machine::WarpId& who, std::uint32_t thread) const;

 private:
  struct Meeting {
    std::uint32_t time = 0;
    machine::LaneMask lanes = 0;
  };
  /// A block need not clear what the last one in its place left: all that is older than its writes.
  struct Block {
    std::uint32_t barrier = 0;
    std::vector<Meeting> meetings;  ///< Each thread's last __syncwarp. Empty until there is one.
  };

  std::vector<Block> blocks_;  ///< By block slot.
  std::uint32_t block_size_ = 1, now_ = 1, fence_ = 0;
};

}  // namespace warpbox::trace
