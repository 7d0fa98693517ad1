#include "machine/schedule/block_scheduler.h"

#include <algorithm>
#include <numeric>

namespace warpbox::machine {
namespace {

constexpr unsigned kBlockDelayBits = 12;

}  // namespace

BlockScheduler::BlockScheduler(std::span<Sm> sms, const LaunchContext& launch, std::uint64_t seed)
    : sms_(sms), launch_(launch), random_{seed}, blocks_(launch.config.grid.volume()) {
  if (launch.schedule != Schedule::Random) return;
  // Steps of a size that shares no factor with the grid visit every block once, with no table.
  next_block_ = random_.below(blocks_);
  do {
    block_step_ = 1 + random_.below(blocks_);
  } while (std::gcd(block_step_, blocks_) != 1);
}

Sm* BlockScheduler::next_sm_with_seat(std::uint64_t before) {
  if (used_.size() < sms_.size()) {
    Sm& sm = sms_[used_.size()];
    start_launch(sm, launch_, static_cast<std::uint16_t>(used_.size()), random_.next());
    return used_.emplace_back(&sm);
  }
  for (std::size_t tried = 0; tried < used_.size(); ++tried) {
    Sm* sm = used_[cursor_];
    if (++cursor_ == used_.size()) cursor_ = 0;
    if (sm->next_vacancy < before) return sm;
  }
  return nullptr;
}

void BlockScheduler::deal(std::uint64_t start, std::uint64_t end) {
  free_at_ = std::max(free_at_, static_cast<double>(start));
  while (dealt_ < blocks_ && free_at_ < static_cast<double>(end)) {
    Sm* sm = next_sm_with_seat(end);
    if (sm == nullptr) return;
    std::uint64_t cycle = std::max(sm->next_vacancy, static_cast<std::uint64_t>(free_at_));
    if (launch_.schedule == Schedule::Random) cycle += random_.delay(kBlockDelayBits);
    Block& block = admit(*sm, next_block_, cycle);
    if (launch_.schedule == Schedule::Serial) {
      start_arrivals(*sm);
      serial_order_.push_back({sm, &block, next_block_});
    }
    free_at_ += launch_.profile->block_dispatch_cycles;
    next_block_ = (next_block_ + block_step_) % blocks_;
    ++dealt_;
  }
}

std::uint64_t BlockScheduler::next_deal() const {
  if (dealt_ == blocks_) return kNever;
  std::uint64_t vacancy = used_.size() < sms_.size() ? 0 : kNever;
  for (const Sm* sm : used_) vacancy = std::min(vacancy, sm->next_vacancy);
  return std::max(vacancy, static_cast<std::uint64_t>(free_at_));
}

BlockScheduler::Runner BlockScheduler::next_serial_warp() {
  while (!serial_order_.empty()) {
    const Seated seated = serial_order_.front();
    Block& block = *seated.block;
    if (block.phase == Block::Phase::Running && block.id.block == seated.index) {
      for (Warp& warp : block.warps) {
        if (warp.wakes_at != kNever && !warp.turn_spent) return {seated.sm, &warp};
      }
      for (Warp& warp : block.warps) warp.turn_spent = false;
      serial_order_.push_back(seated);
    }
    serial_order_.pop_front();
  }
  return {};
}

}  // namespace warpbox::machine
