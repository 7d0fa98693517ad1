#include "machine/deadlock.h"

#include <algorithm>
#include <utility>

#include "machine/memory_access.h"

namespace warpbox::machine {
namespace {

constexpr std::uint64_t kEpochsBetweenProbes = 128, kEpochsBetweenLooks = 32;
// A fence or an eviction by one circling warp may yet show another a new value without any memory
// changing. So the verdict must hold several times over, from fresh snapshots.
constexpr unsigned kVerdictsNeeded = 3;

template <class Visit>
void for_each_live_warp(std::span<Sm* const> sms, Visit visit) {
  for (Sm* sm : sms) {
    for (Block& block : sm->blocks) {
      if (block.phase != Block::Phase::Running) continue;
      for (Warp& warp : block.warps) {
        if (warp.alive != 0) visit(warp);
      }
    }
  }
}

void start_probe(std::span<Sm* const> sms) {
  for_each_live_warp(sms, [](Warp& warp) {
    warp.watch.laps = 0;
    warp.watch.repeats = warp.watch.ran = false;
    warp.watch.last_read.reset();
  });
}

bool all_stuck(std::span<Sm* const> sms) {
  bool stuck = true, any = false;
  for_each_live_warp(sms, [&](const Warp& warp) {
    const bool blocked = !warp.watch.ran && warp.groups[0].wait != Wait::None;
    stuck &= warp.watch.repeats || blocked;
    any = true;
  });
  return stuck && any;
}

// Warps that only finished arriving at a barrier during the probe need a new one to count as
// blocked.
bool only_latecomers_left(std::span<Sm* const> sms) {
  bool only = true;
  for_each_live_warp(sms, [&](const Warp& warp) {
    only &= warp.watch.repeats || (warp.groups[0].wait != Wait::None && warp.watch.laps == 0);
  });
  return only;
}

bool holds_a_change(std::span<Sm* const> sms) {
  for (Sm* sm : sms) {
    for (HeldStore& store : sm->queue.held) {
      Transfer& transfer = store.transfer;
      if (would_change(transfer.footprint, transfer.allocation->data, transfer.packet.data())) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

// Brent's method: the snapshot moves on after 1, 2, 4, ... laps, so a cycle of any length is found.
void watch_for_repeat(Warp& warp) {
  RepeatWatch& watch = warp.watch;
  watch.due = false;
  if (watch.repeats) return;
  const ThreadState& state = warp;
  watch.repeats = watch.laps != 0 && state == watch.snapshot;
  if (std::has_single_bit(++watch.laps)) watch.snapshot = state;
}

bool DeadlockDetector::deadlocked(std::span<Sm* const> sms, LaunchContext& launch) {
  if (++epochs_ < kEpochsBetweenProbes && !launch.probing) return false;
  bool progressed = false;
  for (Sm* sm : sms) progressed |= std::exchange(sm->progressed, false);
  if (progressed || !launch.probing) {
    // Without a probe, stores do not say whether they changed anything: hence the fresh start.
    launch.probing = !launch.probing && !progressed;
    if (launch.probing) start_probe(sms);
    epochs_ = verdicts_ = 0;
    return false;
  }
  if (epochs_ % kEpochsBetweenLooks != 0) return false;
  if (all_stuck(sms)) {
    if (++verdicts_ >= kVerdictsNeeded && !holds_a_change(sms)) return true;
    start_probe(sms);
  } else if (std::has_single_bit(epochs_) && only_latecomers_left(sms)) {
    start_probe(sms);
  }
  return false;
}

std::vector<Whereabouts> find_whereabouts(std::span<Sm* const> sms) {
  std::vector<Whereabouts> places;
  for_each_live_warp(sms, [&](const Warp& warp) {
    for (const Group& group : warp.groups) {
      Whereabouts place{
          {warp.id, static_cast<std::uint32_t>(std::countr_zero(group.lanes)), group.pc},
          static_cast<std::uint64_t>(std::popcount(group.lanes)),
          group.wait != Wait::None};
      if (const auto& read = warp.watch.last_read; read && !place.blocked) {
        place.at.pc = read->pc;
        place.stale = read->stale;
      }
      const auto same = std::find_if(places.begin(), places.end(), [&](const Whereabouts& other) {
        return other.at.pc == place.at.pc && other.stale == place.stale;
      });
      if (same == places.end()) {
        places.push_back(place);
      } else {
        same->threads += place.threads;
      }
    }
  });
  return places;
}

}  // namespace warpbox::machine
