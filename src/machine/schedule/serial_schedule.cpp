// The `serial` schedule: one warp at a time, until it ends, reaches a barrier or spins.
#include <deque>

#include "machine/schedule/policy.h"
#include "machine/timing/requests.h"
#include "machine/timing/warp_scheduler.h"

namespace warpbox::machine {
namespace {

class SerialSchedule final : public SchedulePolicy {
 public:
  void block_admitted(Sm& sm, Block& block) override {
    start_arrivals(sm);
    resident_.push_back({.slot = &block, .index = block.id.block});
  }

  // A loop that neither polls nor repeats may still be waiting, so now and then it gives way too.
  bool gives_way_after_lap(Sm& sm, const Warp& warp, bool polling) const override {
    return polling || warp.watch.repeats || sm.random.one_in(64);
  }

  // The SMs that do not run still have blocks to start and to retire.
  void choose_sms(std::span<Sm* const> sms, std::uint64_t /*end*/,
                  std::vector<Sm*>& chosen) override {
    running_ = next_warp();
    chosen.assign(sms.begin(), sms.end());
  }

  void run_sm(Sm& sm) const override {
    if (running_ == nullptr || running_->id.sm != sm.id) return;
    run_alone(sm, *running_, sm.launch->epoch_start, sm.launch->epoch_end);
  }

  // Which warp is next depends on the answers.
  void requests_served(Sm& sm) override { complete_requests(sm); }

  std::uint64_t next_wake(std::span<Sm* const> /*sms*/) override {
    const Warp* warp = next_warp();
    return warp != nullptr ? warp->timing.wakes_at : kNever;
  }

 private:
  struct Resident {
    Block* slot;
    std::uint64_t index;  ///< Of the block; the slot may since have gone to another.
  };

  // The first warp that can run, of the oldest block that is not waiting for another.
  Warp* next_warp() {
    for (; !resident_.empty(); resident_.pop_front()) {
      const Resident oldest = resident_.front();
      Block& block = *oldest.slot;
      if (block.phase != Block::Phase::Running || block.id.block != oldest.index) continue;
      for (Warp& warp : block.warps) {
        if (warp.timing.wakes_at != kNever && !warp.laps.gives_way) return &warp;
      }
      for (Warp& warp : block.warps) warp.laps.gives_way = false;
      resident_.push_back(oldest);
    }
    return nullptr;
  }

  std::deque<Resident> resident_;
  Warp* running_ = nullptr;
};

}  // namespace

std::unique_ptr<SchedulePolicy> make_serial_schedule() {
  return std::make_unique<SerialSchedule>();
}

}  // namespace warpbox::machine
