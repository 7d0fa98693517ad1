// Finds the mistakes that are no data races, because all their accesses are atomic or volatile.
//
// This file keeps the order between threads and the state of each word. The tests themselves are in
// hand_offs.h, lock_order.h and overwrites.h.
#pragma once

#include "check/atomics/hand_offs.h"
#include "check/atomics/lock_order.h"
#include "check/atomics/overwrites.h"
#include "check/checker.h"

namespace warpbox::check {

class AtomicsChecker : public Checker {
 public:
  machine::Interests interests() const override {
    return {.accesses = state_ != nullptr, .values = state_ != nullptr};
  }
  bool watches_loads(const machine::Allocation& /*allocation*/) override { return false; }
  void launch_started(const Launch& launch) override;
  void block_started(const WarpId& block, std::uint64_t cycle) override;
  void access_held(const Access& access) override;
  void access(const Access& access) override;
  void fence(const WarpId& who, LaneMask lanes, ptx::Scope scope) override;
  void barrier(const WarpId& block) override;
  void warp_sync(const WarpId& who, LaneMask lanes) override;

  bool replays() const override { return true; }
  void review_launch(const FinishedLaunch& finished) override;

 private:
  /// An access that has been made, and that memory has yet to serve.
  struct Held {
    Trace access;
    std::uint32_t barrier_tick = 0;
  };
  /// What one launch needs, if it is worth checking.
  struct State {
    State(const Launch& launch, const HappensBefore& order, const AtomicsPlan& plan)
        : describe{.launch = launch, .order = order},
          signals(launch, order, plan),
          hand_offs(describe, plan, signals),
          locks(describe, plan),
          overwrites(describe, plan, signals) {}

    Describer describe;
    SignalOrder signals;
    HandOffs hand_offs;
    LockOrder locks;
    Overwrites overwrites;
    StrongWords words;
    Kinship kinship;
    std::unordered_map<std::uint64_t, std::deque<Held>> held;  ///< By address, oldest first.
    std::uint32_t events = 0;
    std::size_t unswept = 0;  ///< Lanes' accesses since `forget_dead_threads`.
  };
  /// A kernel, and the instructions of a suspect in it.
  using SuspectKey = std::tuple<std::string, std::uint32_t, std::uint32_t, std::uint32_t, bool>;

  Held now(const Access& access, unsigned lane) const;
  Held take_held(const Access& access, unsigned lane);
  void forget_dead_threads();
  void check_lane(const StrongAccess& access);
  void check_hand_offs(const StrongAccess& access, const StrongWord& word);
  void record_write(const StrongAccess& write, StrongWord& word) const;
  std::vector<Mistake> trace_suspects(const FinishedLaunch& finished);

  AtomicsPlan plan_;
  HappensBefore order_;
  std::unique_ptr<State> state_;
  /// What earlier launches' replays have shown, so that a suspect costs one replay in all.
  std::map<SuspectKey, std::optional<MissingFence>> traced_;
};

}  // namespace warpbox::check
