#include "check/race/word_check.h"

#include <algorithm>

#include "check/diagnosis/habits.h"

namespace warpbox::check {
namespace {

using ptx::Op;
using ptx::Order;
using ptx::Scope;

constexpr std::size_t kMostSuperseded = 8, kMostForgottenBlocks = 1024;

bool is_block_scoped(const ptx::Instruction& instruction) {
  return instruction.order != Order::Weak && instruction.scope == Scope::Block;
}

void add_forgotten(Forgotten& forgotten, Stamp stamp, const HappensBefore& order) {
  const auto block_of = [&](Stamp each) { return order.block_of(each.thread); };
  const auto place = std::ranges::lower_bound(forgotten.blocks, block_of(stamp), {}, block_of);
  if (place != forgotten.blocks.end() && block_of(*place) == block_of(stamp)) {
    place->tick = std::max(place->tick, stamp.tick);
  } else if (forgotten.blocks.size() < kMostForgottenBlocks) {
    forgotten.blocks.insert(place, stamp);
  } else {
    forgotten.overflowed = true;
  }
}

}  // namespace

bool counts_as_strong(const ptx::Program& program, const ptx::Instruction& instruction) {
  return instruction.order != Order::Weak ||
         (instruction.op == Op::Load && program.accesses[instruction.target].seeds_cas);
}

WordCheck::WordCheck(const Launch& launch, const HappensBefore& order, RaceLog& log, Shadow& shadow,
                     const Access& access)
    : launch_(launch),
      order_(order),
      log_(log),
      shadow_(shadow),
      access_(access),
      instruction_(*access.instruction),
      writes_(access.writes()),
      strong_(counts_as_strong(*launch.program, *access.instruction)),
      first_entry_{.stamp = order.stamp(access.who, 0),
                   .pc = access.pc,
                   .bytes = kWholeWord,
                   .writes = writes_} {}

void WordCheck::visit_entries(ShadowEntry& word, unsigned bytes) {
  word_ = &word;
  ShadowEntry *own = nullptr, *own_copy = nullptr;
  for (ShadowEntry* entry = &word; entry != nullptr; entry = shadow_.next(*entry)) {
    if ((entry->bytes & bytes) == 0) continue;
    const bool conflicts = writes_ || entry->writes != 0;
    const bool is_mine = entry->is_set == 0 && entry->stamp.thread == me_.thread;
    if (conflicts && (strong_ || !is_mine)) examine(*entry, bytes);
    if (instruction_.op == Op::Store) entry->visible = 0;
    if (entry->pc == access_.pc && entry->bytes == bytes) own = entry;
    if (own == nullptr && is_mine && entry->bytes == bytes && is_copy(*entry)) own_copy = entry;
  }
  if (own != nullptr) {
    record(*own);
  } else if (own_copy != nullptr) {
    own = own_copy;
    own->pc = access_.pc;
    own->stamp = me_;
  } else {
    own = &shadow_.add(word, me_, access_.pc, bytes, writes_);
  }
  own->visible = strong_ && writes_;
}

// Whatever races with a thread's access in one round of an unrolled loop also races with that in a
// later round, so one entry does for all.
bool WordCheck::is_copy(const ShadowEntry& entry) const {
  return !strong_ && (entry.writes != 0) == writes_ &&
         are_copies(launch_.program->code[entry.pc], instruction_) &&
         !counts_as_strong(*launch_.program, launch_.program->code[entry.pc]);
}

bool WordCheck::in_scope(const ptx::Instruction& other, Stamp stamp) const {
  return same_block(stamp) || (!is_block_scoped(other) && !is_block_scoped(instruction_));
}

void WordCheck::examine(ShadowEntry& entry, unsigned bytes) {
  const ptx::Instruction& other = launch_.program->code[entry.pc];
  const bool both_strong = strong_ && counts_as_strong(*launch_.program, other);
  const bool same_size = other.size == instruction_.size && entry.bytes == bytes;
  const bool all_in_scope = !is_block_scoped(other) && !is_block_scoped(instruction_);

  if (!both_strong || !same_size || !all_in_scope) {
    for (const Stamp earlier : shadow_.stamps(entry)) {
      if (both_strong && same_size && same_block(earlier)) continue;
      if (precedes(earlier)) continue;
      if (entry.writes != 0 && other.order != Order::Weak && was_observed(entry, earlier)) continue;

      Hazard hazard = Hazard::Unordered;
      if (order_.precedes_after_fence(earlier, access_.who, lane_)) {
        hazard = (access_.stale >> lane_ & 1) != 0 ? Hazard::StaleRead : Hazard::MissingAcquire;
      } else if (both_strong) {
        hazard = in_scope(other, earlier) ? Hazard::MixedSizes : Hazard::NarrowScope;
      }
      report(entry, earlier, hazard);
      if (is_error(hazard)) break;
    }
    if (entry.is_set != 0 && last_reported_ != entry.pc + 1U && !(both_strong && same_size)) {
      examine_forgotten(entry);
    }
  }
  if (both_strong && same_size) examine_strong_pair(entry);
}

// Morally strong accesses never race, but they can still be mistakes, and they pass on order.
void WordCheck::examine_strong_pair(ShadowEntry& entry) {
  const ptx::Instruction& other = launch_.program->code[entry.pc];
  if (access_.allocation == nullptr && other.order == Order::Volatile &&
      instruction_.order == Order::Volatile) {
    check_warp_exchange(entry);
  }
  if (entry.writes == 0) return;

  const Stamp last = shadow_.stamps(entry).back();
  if (entry.visible != 0 && updates_) check_update(entry, last);
  // A write in a narrower scope than ours can race with accesses that ours does not.
  const bool replaceable = writes_ && (!is_block_scoped(other) || is_block_scoped(instruction_));
  if (replaceable) supersede(entry);
  const bool reads = instruction_.op != Op::Store && instruction_.order != Order::Weak;
  if (entry.bytes != 0 && entry.visible != 0 && reads && !precedes(last)) {
    observe(entry, last);
  }
}

// Whatever comes after this write comes after the strong writes that it follows or, as an atomic,
// observes. So it can stand in for them, and a word under a million atomics keeps a single stamp.
void WordCheck::supersede(ShadowEntry& entry) {
  const ptx::Instruction& other = launch_.program->code[entry.pc];
  const Stamp last = shadow_.stamps(entry).back();
  const bool observed = entry.visible != 0 && instruction_.op == Op::Atomic;
  const auto goes = [&](Stamp stamp) {
    const bool is_last = stamp.thread == last.thread && stamp.tick == last.tick;
    return in_scope(other, stamp) && ((observed && is_last) || precedes(stamp));
  };
  if (goes(last)) entry.visible = 0;
  if (entry.is_set == 0) {
    if (goes(last)) entry.bytes = 0;
    return;
  }
  StampSet& set = shadow_.as_set(entry);
  // In a large set few precede us, and those that stay only cost room.
  const auto recent =
      set.end() - static_cast<std::ptrdiff_t>(std::min(set.size(), kMostSuperseded));
  set.erase(std::remove_if(recent, set.end(), goes), set.end());
  if (set.empty() && entry.pc != access_.pc) entry.bytes = 0;
}

// A thread that has waited for a write, as for its turn at a ticket lock, is in order after it.
bool WordCheck::was_awaited(const ShadowEntry& entry, Stamp write) const {
  const auto found = shadow_.observations.find({&entry, write.thread});
  if (found == shadow_.observations.end() || found->second.write_tick != write.tick) return false;
  const Observation& seen = found->second;
  return (seen.overflowed && !seen.waiters.empty()) ||
         std::any_of(seen.waiters.begin(), seen.waiters.end(),
                     [&](Stamp reader) { return precedes(reader); });
}

// This store is `x = f(x)` with a strong read and write, and `write` is what it overwrites.
void WordCheck::check_update(const ShadowEntry& entry, Stamp write) {
  if (!precedes(write) && !was_awaited(entry, write)) report(entry, write, Hazard::VolatileUpdate);
}

void WordCheck::check_warp_exchange(const ShadowEntry& entry) {
  const ptx::Instruction& other = launch_.program->code[entry.pc];
  const ptx::Instruction& read = writes_ ? other : instruction_;
  // A flag that a lane polls is meant to change under it.
  if (read.op != Op::Load || launch_.program->accesses[read.target].steers_branch) return;
  for (const Stamp earlier : shadow_.stamps(entry)) {
    if (earlier.thread / kWarpSize != me_.thread / kWarpSize || precedes(earlier)) continue;
    if (!is_polled()) report(entry, earlier, Hazard::WarpSynchronous);
    return;
  }
}

bool WordCheck::is_polled() const {
  const ptx::Program& program = *launch_.program;
  for (const ShadowEntry* entry = word_; entry != nullptr; entry = shadow_.next(*entry)) {
    const ptx::Instruction& read = program.code[entry->pc];
    if (entry->bytes != 0 && read.op == Op::Load && program.accesses[read.target].steers_branch &&
        is_in_idle_loop(program, read)) {
      return true;
    }
  }
  return false;
}

bool WordCheck::was_observed(const ShadowEntry& entry, Stamp write) const {
  const auto found = shadow_.observations.find({&entry, write.thread});
  if (found == shadow_.observations.end() || found->second.write_tick != write.tick) return false;
  const Observation& seen = found->second;
  const auto is_before = [&](Stamp reader) { return precedes(reader); };
  if (std::any_of(seen.readers.rbegin(), seen.readers.rend(), is_before)) return true;
  // With readers forgotten we cannot tell, and a miss is better than a false alarm.
  if (seen.overflowed) log_.give_up(CheckerLimit::Sort::ReadersOfAtomic, access_, lane_);
  return seen.overflowed;
}

void WordCheck::observe(const ShadowEntry& entry, Stamp write) {
  Observation& seen = shadow_.observations[{&entry, write.thread}];
  if (seen.write_tick != write.tick) seen = {write.tick};
  // A thread's first read orders the most, so a later one adds nothing.
  const auto add_first = [&](StampSet& set) {
    if (std::any_of(set.begin(), set.end(), [&](Stamp s) { return s.thread == me_.thread; })) {
      return;
    }
    seen.overflowed |= set.size() >= kMostStamps;
    set.push_back(me_);
  };
  if (!seen.overflowed) add_first(seen.readers);
  if ((!seen.overflowed || seen.waiters.empty()) &&
      launch_.program->accesses[instruction_.target].steers_branch) {
    add_first(seen.waiters);
  }
}

void WordCheck::report(const ShadowEntry& entry, Stamp earlier, Hazard hazard) {
  const unsigned count = last_reported_ == entry.pc + 1U ? 0 : weight_;
  last_reported_ = entry.pc + 1U;
  log_.add(hazard, earlier, entry.pc, access_, lane_, count);
}

// Whether every later access that races with ours would also race with a member of the set.
bool WordCheck::is_represented(StampSet& set) const {
  if (order_.has_fences() || (strong_ && writes_)) return false;
  const auto spans = [&](auto unit) {
    return std::any_of(set.rbegin(), set.rend(),
                       [&](Stamp stamp) { return unit(stamp) != unit(set.front()); });
  };
  if (spans([&](Stamp stamp) { return order_.block_of(stamp.thread); })) return true;
  if (!same_block(set.front())) return false;
  std::erase_if(set, [&](Stamp stamp) { return precedes(stamp); });
  const unsigned can_synchronise = order_.has_warp_syncs() ? kWarpSize : 1;
  return spans([&](Stamp stamp) { return stamp.thread / can_synchronise; });
}

void WordCheck::record(ShadowEntry& entry) {
  const auto replaceable = [&](Stamp stamp) {
    return precedes(stamp) && (same_block(stamp) || !is_block_scoped(instruction_));
  };
  if (entry.is_set == 0 && replaceable(entry.stamp)) {
    entry.stamp = me_;
    return;
  }
  StampSet& set = shadow_.as_set(entry);
  if (!set.empty() && is_represented(set)) return;
  if (!set.empty() && replaceable(set.back())) set.pop_back();
  if (!set.empty() && set.back().thread == me_.thread) set.pop_back();
  if (set.size() >= 2 * kMostStamps) thin_out(entry.stamp.thread);
  set.push_back(me_);
}

// Keeps the latest stamp of each thread. Past the limit the middle goes: the first threads and the
// latest are the likeliest to be the ones that a later access is not ordered with.
void WordCheck::thin_out(std::uint32_t set_index) {
  StampSet& set = shadow_.sets[set_index];
  std::vector<std::uint32_t> threads;
  StampSet kept;
  for (auto member = set.rbegin(); member != set.rend(); ++member) {
    const auto place = std::lower_bound(threads.begin(), threads.end(), member->thread);
    if (place != threads.end() && *place == member->thread) continue;
    threads.insert(place, member->thread);
    kept.push_back(*member);
  }
  if (kept.size() > kMostStamps) {
    const auto first = kept.begin() + kMostStamps / 2, last = kept.end() - kMostStamps / 2;
    Forgotten& forgotten = shadow_.forgotten[set_index];
    std::for_each(first, last, [&](Stamp stamp) { add_forgotten(forgotten, stamp, order_); });
    kept.erase(first, last);
  }
  set.assign(kept.rbegin(), kept.rend());
}

// Barriers usually order whole blocks, and then it does not matter who in them was forgotten.
void WordCheck::examine_forgotten(const ShadowEntry& entry) {
  const auto found = shadow_.forgotten.find(entry.stamp.thread);
  if (found == shadow_.forgotten.end()) return;
  const auto is_over = [&](Stamp stamp) {
    return order_.block_precedes(stamp, access_.who, lane_);
  };
  if (found->second.overflowed || !std::ranges::all_of(found->second.blocks, is_over)) {
    log_.give_up(CheckerLimit::Sort::ThreadsOnWord, access_, lane_);
  }
}

}  // namespace warpbox::check
