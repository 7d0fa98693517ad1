#include "check/atomics/atomics_checker.h"

#include "check/atomics/hand_off_tracer.h"
#include "check/race/recent_loads.h"

namespace warpbox::check {
namespace {

constexpr std::size_t kMostTracedSuspects = 32, kMostHeldWrites = 16;
constexpr std::size_t kAccessesPerSweptWord = 4;  ///< Enough to pay for a sweep.

// One use may depend on several flags. The one that lacks the fewest fences is the one that was
// meant, and the shortest way makes the best story.
bool is_better_hand_off(const Mistake& one, const Mistake& other) {
  const auto rank = [](const Mistake& each) {
    const auto& details = std::get<MissingFence>(each.details);
    return std::tuple(!details.read_old_value, details.signals.size(), each.places.size());
  };
  return rank(one) < rank(other);
}

}  // namespace

void AtomicsChecker::launch_started(const Launch& launch) {
  state_.reset();
  plan_.start_launch(launch);
  if (!plan_.is_worth_checking()) return;
  order_.start_launch(launch);
  state_ = std::make_unique<State>(launch, order_, plan_);
}

void AtomicsChecker::block_started(const WarpId& block, std::uint64_t /*cycle*/) {
  if (!state_) return;
  order_.start_block(block);
  state_->signals.start_block(block);
  state_->overwrites.start_block(block);
}

void AtomicsChecker::fence(const WarpId& who, LaneMask lanes, ptx::Scope scope) {
  if (!state_) return;
  order_.fence(who, lanes, scope);
  state_->locks.fence(who, lanes, scope);
}

void AtomicsChecker::barrier(const WarpId& block) {
  if (!state_) return;
  order_.barrier(block);
  state_->signals.barrier(block);
}

void AtomicsChecker::warp_sync(const WarpId& who, LaneMask lanes) {
  if (!state_) return;
  order_.warp_sync(who, lanes);
  state_->signals.warp_sync(who, lanes);
}

AtomicsChecker::Held AtomicsChecker::now(const Access& access, unsigned lane) const {
  return {.access = {.stamp = order_.stamp(access.who, lane),
                     .pc = access.pc,
                     .event = state_->events,
                     .sm = access.who.sm},
          .barrier_tick = order_.barrier_tick(access.who)};
}

void AtomicsChecker::access_held(const Access& access) {
  if (!state_) return;
  ++state_->events;
  order_.tick(access.who);
  for (const unsigned lane : EachLane{access.lanes}) {
    state_->held[cell_address(access, lane)].push_back(now(access, lane));
  }
}

AtomicsChecker::Held AtomicsChecker::take_held(const Access& access, unsigned lane) {
  Held made = now(access, lane);
  const auto list = state_->held.find(cell_address(access, lane));
  if (list == state_->held.end()) return made;
  const auto own = std::ranges::find_if(list->second, [&](const Held& each) {
    return each.access.stamp.thread == made.access.stamp.thread && each.access.pc == access.pc;
  });
  if (own == list->second.end()) return made;
  made = *own;
  list->second.erase(own);
  if (list->second.empty()) state_->held.erase(list);
  return made;
}

void AtomicsChecker::access(const Access& access) {
  if (!state_) return;
  if (!access.strong()) {
    if (access.writes() && order_.has_fences()) order_.weak_write(access);
    return;
  }
  state_->unswept += std::popcount(access.lanes);
  if (state_->unswept > kAccessesPerSweptWord * state_->words.all().size() +
                            std::size_t{state_->describe.launch.block_slots} * kWarpSize) {
    forget_dead_threads();
  }
  ++state_->events;
  order_.tick(access.who);
  if (order_.has_fences()) order_.prefetch(access.who, access.lanes);
  const std::uint32_t kin = state_->kinship.member(access);
  for_each_served_lane(access, [&](unsigned lane) {
    const Held made = access.was_held ? take_held(access, lane) : now(access, lane);
    check_lane({made.access, &access, lane, cell_address(access, lane), made.barrier_tick, kin});
  });
}

// Only the writes that words remember, and those on their way, are ever asked about.
void AtomicsChecker::forget_dead_threads() {
  state_->unswept = 0;
  std::deque<StrongWord>& words = state_->words.all();
  LiveThreads live(words.size(), order_.numbering());
  for (const StrongWord& word : words) {
    live.add(word.last.stamp.thread);
    live.add(word.other.stamp.thread);
  }
  for (const auto& [address, accesses] : state_->held) {
    for (const Held& held : accesses) live.add(held.access.stamp.thread);
  }
  order_.forget(live);
  for (StrongWord& word : words) {
    if (word.flag) word.flag->released.forget(live);
  }
}

void AtomicsChecker::check_lane(const StrongAccess& access) {
  const Access& warp = *access.warp;
  StrongWord& word = state_->words.at(warp, access.lane);
  if (word.kin != 0 && word.kin != access.kin) state_->kinship.unite(word.kin, access.kin);
  word.kin = access.kin;

  if (order_.has_fences() && warp.reads()) order_.strong_read(warp, access.lane);
  if (plan_.uses_data(access.pc)) check_hand_offs(access, word);
  const bool was_checked = state_->overwrites.access(access, word);
  state_->locks.access(access);
  state_->signals.access(access, word.flag);
  if (order_.has_fences() && warp.writes()) order_.strong_write(warp, access.lane);

  if (plan_.facts(access.pc).role == ptx::Role::Store || changes_word(warp, access.lane)) {
    record_write(access, word);
    word.was_checked = was_checked;
  }
}

void AtomicsChecker::check_hand_offs(const StrongAccess& access, const StrongWord& word) {
  // A thread that has taken a lock has waited for all the writes to it before.
  const bool holds_it = word.last.event != 0 && word.last.stamp.thread == access.stamp.thread &&
                        plan_.facts(word.last.pc).waits;
  if (!holds_it && !state_->overwrites.has_awaited(access, word)) {
    state_->hand_offs.check(word.last, access, false);
    state_->hand_offs.check(word.other, access, false);
  }
  const auto list = state_->held.find(access.address);
  if (list == state_->held.end()) return;
  for (std::size_t index = 0; index < std::min(list->second.size(), kMostHeldWrites); ++index) {
    const Trace& held = list->second[index].access;
    if (plan_.facts(held.pc).role != ptx::Role::Load) state_->hand_offs.check(held, access, true);
  }
}

// The last thread to add to a sum is often the one that reads it, so another's update is kept too.
void AtomicsChecker::record_write(const StrongAccess& write, StrongWord& word) const {
  const auto is_near = [&](const Trace& each) {
    return order_.block_of(each.stamp.thread) == order_.block_of(write.stamp.thread);
  };
  if (plan_.facts(write.pc).role == ptx::Role::Store) {
    word.other = {};
  } else if (word.last.stamp.thread != write.stamp.thread &&
             (!is_near(word.last) || word.other.event == 0 || is_near(word.other))) {
    word.other = word.last;
  }
  word.last = write;
  word.value = value_left(*write.warp, write.lane);
  ++word.version;
}

std::vector<Mistake> AtomicsChecker::trace_suspects(const FinishedLaunch& finished) {
  std::vector<Suspect> suspects = state_->hand_offs.take_suspects(state_->kinship);
  const auto key_of = [&](const Suspect& each) {
    return SuspectKey(finished.launch.kernel->symbol, each.write.pc, each.use.pc,
                      each.sighting.read.pc, each.read_old_value);
  };
  std::deque<HandOffTracer> tracers;
  std::vector<machine::Observer*> observers;
  std::vector<SuspectKey> keys;
  for (const Suspect& each : suspects) {
    if (!finished.replay || traced_.contains(key_of(each))) continue;
    if (keys.size() == kMostTracedSuspects) {
      report({.kernel = each.mistake.kernel,
              .places = {each.mistake.places[1]},
              .details = CheckerLimit{.sort = CheckerLimit::Sort::HandOffs, .limit = keys.size()}});
      break;
    }
    observers.push_back(&tracers.emplace_back(each, state_->describe, plan_));
    keys.push_back(key_of(each));
  }
  if (!observers.empty()) finished.replay(observers);
  for (std::size_t index = 0; index < keys.size(); ++index) {
    traced_[keys[index]] = tracers[index].hand_off();
  }

  std::vector<Mistake> mistakes;
  for (Suspect& each : suspects) {
    const auto traced = traced_.find(key_of(each));
    if (traced == traced_.end() || !traced->second) continue;
    add_hand_off(each.mistake, *traced->second);
    mistakes.push_back(std::move(each.mistake));
  }
  std::ranges::stable_sort(mistakes, is_better_hand_off);
  return mistakes;
}

void AtomicsChecker::review_launch(const FinishedLaunch& finished) {
  if (!state_) return;
  for (Mistake& each : trace_suspects(finished)) report(std::move(each));
  for (Mistake& each : state_->locks.take_mistakes(state_->kinship)) report(std::move(each));
  for (Mistake& each : state_->overwrites.take_mistakes(state_->kinship)) report(std::move(each));
  state_.reset();
}

}  // namespace warpbox::check
