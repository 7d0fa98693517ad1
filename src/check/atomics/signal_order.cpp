#include "check/atomics/signal_order.h"

#include <algorithm>

namespace warpbox::check {
namespace {

/// Several threads may each have waited for one of many flags.
void pool_sightings(std::vector<Sighting>& pool, const std::vector<Sighting>& added) {
  for (const Sighting& each : added) {
    const auto same = std::ranges::find(pool, each.read.pc, [](auto& old) { return old.read.pc; });
    if (same == pool.end()) {
      pool.push_back(each);
    } else if (same->flag != each.flag) {
      same->known.join(each.known);
    } else if (same->writes < each.writes) {
      Sighting later = each;
      later.known.join(same->known);
      *same = std::move(later);
    }
  }
}

void replace_sighting(std::vector<Sighting>& sightings, Sighting latest) {
  const auto same =
      std::ranges::find(sightings, latest.read.pc, [](auto& old) { return old.read.pc; });
  (same == sightings.end() ? sightings.emplace_back() : *same) = std::move(latest);
}

}  // namespace

SignalOrder::SignalOrder(const Launch& launch, const HappensBefore& order, const AtomicsPlan& plan)
    : order_(order), plan_(plan), blocks_(launch.block_slots) {}

SignalOrder::ThreadSignals& SignalOrder::thread(const WarpId& who, unsigned lane) {
  auto& warps = blocks_[who.block_slot].warps;
  if (warps.size() <= who.warp) warps.resize(who.warp + 1);
  warps[who.warp].resize(kWarpSize);
  return warps[who.warp][lane];
}

void SignalOrder::barrier(const WarpId& who) {
  BlockSignals& block = blocks_[who.block_slot];
  Sightings pool;
  for (const std::vector<ThreadSignals>& warp : block.warps) {
    for (const ThreadSignals& each : warp) pool_sightings(pool, each.sightings);
  }
  block.warps.clear();
  for (Sighting& each : pool) {
    each.tick = order_.barrier_tick(who);
    replace_sighting(block.sightings, std::move(each));
  }
}

void SignalOrder::warp_sync(const WarpId& who, LaneMask lanes) {
  const Stamp now = order_.stamp(who, 0);
  Sightings pool;
  for (const unsigned lane : EachLane{lanes}) pool_sightings(pool, thread(who, lane).sightings);
  for (const unsigned lane : EachLane{lanes}) {
    thread(who, lane) = {.sightings = pool,
                         .met = {.warp = now.thread / kWarpSize, .tick = now.tick, .lanes = lanes}};
  }
}

void SignalOrder::access(const StrongAccess& access, std::shared_ptr<Flag>& flag) {
  const bool changes = changes_word(*access.warp, access.lane);
  if (plan_.sees_flag(access.pc)) acquire(access, flag);
  if (access.warp->instruction->op == ptx::Op::Store) flag.reset();
  if (!changes || !plan_.raises_flag(access.pc)) return;

  const std::uint32_t block = order_.block_of(access.stamp.thread);
  if (!flag) flag = std::make_shared<Flag>(Flag{.first_block = block});
  flag->has_other_blocks |= block != flag->first_block;
  release(access, *flag);
}

void SignalOrder::acquire(const StrongAccess& read, const std::shared_ptr<Flag>& flag) {
  Sightings& sightings = thread(read.who(), read.lane).sightings;
  // In a wait for every block's flag, a thread's own block adds nothing to those seen before.
  const bool is_own = flag && !flag->has_other_blocks &&
                      flag->first_block == order_.block_of(read.stamp.thread) &&
                      std::ranges::any_of(sightings, [&](const Sighting& old) {
                        return old.read.pc == read.pc && old.flag->first_block != flag->first_block;
                      });
  if (is_own && plan_.facts(read.pc).waits) return;
  if (!flag) {
    std::erase_if(sightings, [&](const Sighting& old) { return old.read.pc == read.pc; });
    return;
  }
  replace_sighting(sightings,
                   {.read = read,
                    .kin = read.kin,
                    .tick = order_.stamp(read.who(), 0).tick,
                    .known = flag->released,
                    .flag = flag,
                    .writes = flag->writes + (changes_word(*read.warp, read.lane) ? 1 : 0)});
}

void SignalOrder::release(const StrongAccess& write, Flag& flag) {
  ++flag.writes;
  Knowledge& released = flag.released;
  for_each_sighting(write, [&](const Sighting& sighting) {
    if (sighting.flag.get() != &flag && plan_.passes_on(write.pc, sighting.read.pc)) {
      released.join(sighting.known);
    }
  });
  const Stamp me = write.stamp;
  const auto& warps = blocks_[write.who().block_slot].warps;
  if (write.who().warp < warps.size() && !warps[write.who().warp].empty()) {
    const Progress met = warps[write.who().warp][write.lane].met;
    if (met.lanes != 0 && met.tick <= me.tick) released.add(met, order_.numbering());
  }
  released.add({.warp = me.thread / kWarpSize,
                .tick = me.tick + 1,
                .lanes = 1U << write.lane,
                .barrier_tick = write.barrier_tick},
               order_.numbering());
}

bool SignalOrder::is_meant_to_follow(Stamp earlier, const StrongAccess& later) const {
  bool follows = order_.precedes(earlier, later.who(), later.stamp.thread);
  if (follows) return true;
  for_each_covering(earlier, later, [&](const Sighting& sighting) {
    follows |=
        !plan_.facts(sighting.read.pc).draws_ticket || sighting.writes == sighting.flag->writes;
  });
  return follows;
}

}  // namespace warpbox::check
