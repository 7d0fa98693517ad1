#include "machine/schedule/deadlock.h"

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

#include "machine/schedule/held_accesses.h"

namespace warpbox::machine {
namespace {

constexpr std::uint64_t kEpochsBetweenProbes = 128, kEpochsBetweenLooks = 32;
// A fence or an eviction by one circling warp may yet show another a new value without any memory
// changing. So the verdict must hold several times over, from fresh snapshots.
constexpr unsigned kVerdictsNeeded = 3;

constexpr std::uint64_t kLapsBeforeCloserLook = 8;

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

// Lanes that have exited, or were never there, hold junk and do not count.
bool row_is_unchanged(Warp& warp, ptx::Bank bank, std::size_t offset) {
  const auto same = [&](RowStorage& now, RowStorage& then, std::size_t bytes) {
    for (const unsigned lane : EachLane{warp.alive}) {
      const std::size_t at = offset + lane * bytes;
      if (std::memcmp(now.data() + at, then.data() + at, bytes) != 0) return false;
    }
    return true;
  };
  ThreadState& then = warp.watch.snapshot;
  if (bank == ptx::Bank::Narrow) return same(warp.narrow, then.narrow, 4);
  if (bank == ptx::Bank::Wide) return same(warp.wide, then.wide, 8);
  if (bank == ptx::Bank::Constant) return true;
  LaneMask is = 0, was = 0;
  std::memcpy(&is, warp.predicates.data() + offset, sizeof is);
  std::memcpy(&was, then.predicates.data() + offset, sizeof was);
  return ((is ^ was) & warp.alive) == 0;
}

bool is_at_snapshot(Warp& warp) {
  const auto unchanged = [&](ptx::Bank bank, const RowStorage& now, const RowStorage& then,
                             std::size_t row_bytes) {
    if (now.size() != then.size()) return false;
    for (std::size_t offset = 0; offset < now.size(); offset += row_bytes) {
      if (!row_is_unchanged(warp, bank, offset)) return false;
    }
    return true;
  };
  const ThreadState& then = warp.watch.snapshot;
  return warp.groups == then.groups && warp.laps_apart == then.laps_apart &&
         unchanged(ptx::Bank::Narrow, warp.narrow, then.narrow, ptx::kNarrowRowBytes) &&
         unchanged(ptx::Bank::Wide, warp.wide, then.wide, ptx::kWideRowBytes) &&
         unchanged(ptx::Bank::Predicate, warp.predicates, then.predicates, ptx::kPredicateBytes);
}

// Whether the warp is back at its snapshot, but for registers that its loops only compute with.
bool differs_only_idly(const ptx::Program& program, Warp& warp, bool lockstep) {
  RepeatWatch& watch = warp.watch;
  // A group that has not had its turn may yet do anything. In lock-step it gets none.
  const auto takes_part = [&](const Group& group) {
    return lockstep || group.wait != Wait::None ||
           (group.pc >= watch.first_pc && group.pc <= watch.last_pc);
  };
  if (warp.groups != watch.snapshot.groups || warp.laps_apart != watch.snapshot.laps_apart ||
      watch.first_pc > watch.last_pc ||
      !std::all_of(warp.groups.begin(), warp.groups.end(), takes_part)) {
    return false;
  }
  const auto code =
      std::span(program.code).subspan(watch.first_pc, watch.last_pc - watch.first_pc + 1);
  const auto calls = [](const ptx::Instruction& instruction) {
    return instruction.op == ptx::Op::Call || instruction.op == ptx::Op::Return;
  };
  const auto in_call = [](const Group& group) { return !group.calls.empty(); };
  if (std::any_of(code.begin(), code.end(), calls) ||
      std::any_of(warp.groups.begin(), warp.groups.end(), in_call)) {
    return false;
  }

  // A row matters if anything but arithmetic reads it, or arithmetic whose result matters.
  std::set<std::pair<ptx::Bank, std::uint32_t>> rows;
  const auto matters = [&](ptx::Operand row) { return rows.contains({row.bank, row.offset}); };
  for (std::size_t known = ~std::size_t{0}; known != rows.size();) {
    known = rows.size();
    for (const ptx::Instruction& instruction : code) {
      if (instruction.op == ptx::Op::Arithmetic &&
          std::none_of(instruction.dst.begin(), instruction.dst.begin() + instruction.dst_count,
                       matters)) {
        continue;
      }
      if (instruction.guarded) rows.emplace(instruction.guard.bank, instruction.guard.offset);
      for (unsigned i = 0; i < instruction.src_count; ++i) {
        rows.emplace(instruction.src[i].bank, instruction.src[i].offset);
      }
    }
  }
  return std::all_of(rows.begin(), rows.end(), [&](const auto& row) {
    return row_is_unchanged(warp, row.first, row.second);
  });
}

}  // namespace

// Brent's method: the snapshot moves on after 1, 2, 4, ... laps, so a cycle of any length is found.
void watch_for_repeat(const LaunchContext& launch, Warp& warp) {
  RepeatWatch& watch = warp.watch;
  watch.due = false;
  if (watch.repeats) return;
  const ThreadState& state = warp;
  watch.repeats = watch.laps != 0 && is_at_snapshot(warp);
  if (!std::has_single_bit(++watch.laps)) return;
  watch.repeats |= watch.laps >= kLapsBeforeCloserLook &&
                   differs_only_idly(*launch.program, warp, launch.lockstep);
  watch.snapshot = state;
  if (watch.repeats) return;
  watch.first_pc = ~std::uint32_t{0};
  watch.last_pc = 0;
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
    const auto may_change = [](const Sm* sm) { return holds_a_change(*sm); };
    if (++verdicts_ >= kVerdictsNeeded && std::ranges::none_of(sms, may_change)) return true;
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
      Whereabouts place{.at = {.who = warp.id,
                               .lane = static_cast<std::uint32_t>(std::countr_zero(group.lanes)),
                               .pc = group.pc},
                        .threads = static_cast<std::uint64_t>(std::popcount(group.lanes)),
                        .blocked = group.wait != Wait::None};
      const bool in_loop = group.pc >= warp.watch.first_pc && group.pc <= warp.watch.last_pc;
      place.held =
          sms[0]->launch->lockstep && !place.blocked && !in_loop && &group != warp.groups.data();
      if (const auto& read = warp.watch.last_read;
          read && !place.blocked && !place.held && (in_loop || !warp.watch.repeats)) {
        place.at.pc = read->pc;
        place.stale = read->stale;
      }
      const auto same = std::find_if(places.begin(), places.end(), [&](const Whereabouts& other) {
        return other.at.pc == place.at.pc && other.stale == place.stale && other.held == place.held;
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
