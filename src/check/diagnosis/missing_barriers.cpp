#include "check/diagnosis/missing_barriers.h"

#include <algorithm>

#include "check/diagnosis/barrier_gaps.h"

namespace warpbox::check {
namespace {

/// A gap, and the group whose race has it.
struct GroupGap {
  BarrierGap gap;
  std::size_t group = 0;
};

/// One barrier in the source, and the groups that need it. The first has the narrowest gap.
struct NeededBarrier {
  BarrierAdvice advice;
  std::vector<std::size_t> groups;
};

// Copies of one barrier are one. So is that after the last round of an unrolled loop.
bool is_same_barrier(const BarrierAdvice& known, const BarrierAdvice& other) {
  if (known.from.line != other.from.line || known.from.file != other.from.file) return false;
  if (known.place == BarrierPlace::EndOfRound) {
    return other.place == known.place || other.to.line > other.from.line;
  }
  return known.place == other.place && known.to.line == other.to.line;
}

// The gap that ends first must have a barrier, and one at its very end lies in the most other gaps.
std::vector<NeededBarrier> fewest_barriers(const BarrierGaps& code, std::vector<GroupGap> gaps) {
  std::ranges::stable_sort(
      gaps, {}, [](const GroupGap& each) { return std::pair(each.gap.to, ~each.gap.from); });
  std::vector<NeededBarrier> barriers;
  while (!gaps.empty()) {
    const BarrierGap first = gaps[0].gap;
    const auto is_closed = [&](const GroupGap& each) {
      if ((each.gap.place == BarrierPlace::Skipped) != (first.place == BarrierPlace::Skipped)) {
        return false;
      }
      return each.gap.from < first.to || each.gap.to == first.to;
    };
    BarrierGap common = first;
    std::vector<std::size_t> groups;
    for (const GroupGap& each : gaps) {
      if (!is_closed(each)) continue;
      common.from = std::max(common.from, each.gap.from);
      common.in_warp &= each.gap.in_warp;
      groups.push_back(each.group);
    }
    std::erase_if(gaps, is_closed);

    const BarrierAdvice advice = code.advice_for(common);
    auto same = std::ranges::find_if(barriers, [&](const NeededBarrier& known) {
      return is_same_barrier(known.advice, advice);
    });
    if (same == barriers.end()) same = barriers.insert(same, {.advice = advice});
    same->advice.in_warp &= advice.in_warp;
    same->groups.insert(same->groups.end(), groups.begin(), groups.end());
  }
  return barriers;
}

class BarrierPlacer {
 public:
  BarrierPlacer(const machine::Launch& launch, const std::vector<Race>& races,
                const std::vector<RaceGroup>& groups, std::vector<Mistake>& mistakes)
      : program_(*launch.program), code_(launch, races), groups_(groups), mistakes_(mistakes) {}

  void run() {
    join_warp_steps();
    std::vector<GroupGap> together;
    for (std::size_t group = 0; group < groups_.size(); ++group) {
      const RaceCause cause = details(group).cause;
      if (!details(group).fixes.empty() ||
          (cause != RaceCause::MissingBarrier && cause != RaceCause::UnfencedLock)) {
        continue;
      }
      const std::vector<GroupGap> gaps = gaps_of(group);
      if (needs_only_barriers(group)) {
        together.insert(together.end(), gaps.begin(), gaps.end());
        continue;
      }
      for (const NeededBarrier& each : fewest_barriers(code_, gaps)) {
        details(group).barriers.push_back(each.advice);
      }
    }
    for (const NeededBarrier& each : fewest_barriers(code_, together)) share(each);
  }

 private:
  DataRace& details(std::size_t group) { return std::get<DataRace>(mistakes_[group].details); }

  const ptx::AccessFacts& facts(std::uint32_t pc) const {
    return program_.accesses[program_.code[pc].target];
  }

  // An update of one element by many threads needs an atomic, whatever barriers there are.
  bool needs_only_barriers(std::size_t group) {
    const auto updates_element = [&](std::uint32_t store) {
      const std::optional<ptx::Check>& check = facts(store).check;
      return check && std::ranges::count(facts(store).fed_by, check->read) != 0;
    };
    return details(group).cause == RaceCause::MissingBarrier &&
           (groups_[group].combines_elements ||
            std::ranges::none_of(groups_[group].updates, updates_element));
  }

  bool stores_from_shared(std::uint32_t store) const {
    return std::ranges::any_of(facts(store).fed_by, [&](std::uint32_t load) {
      return facts(load).from_parameters.empty() && facts(load).from_variables.empty();
    });
  }

  std::vector<GroupGap> gaps_of(std::size_t group) const {
    std::vector<GroupGap> gaps;
    for (const Race* race : groups_[group].races) {
      for (const BarrierGap& gap : code_.of(*race)) gaps.push_back({.gap = gap, .group = group});
    }
    return gaps;
  }

  void share(const NeededBarrier& barrier) {
    const Fix fix{.sort = Fix::Sort::Barrier, .number = ++fix_count_};
    for (const std::size_t group : barrier.groups) {
      DataRace& race = details(group);
      if (std::ranges::count(race.fixes, fix) != 0) continue;
      race.fixes.push_back(fix);
      race.barriers.push_back(barrier.advice);
    }
    details(barrier.groups[0]).leads = true;
  }

  std::uint32_t store_of(std::size_t group) const {
    const Race& race = groups_[group].sample;
    return program_.code[race.earlier.pc].op == ptx::Op::Load ? race.later.pc : race.earlier.pc;
  }

  // Steps that are written out for a warp in lock-step lack a barrier each, and are one mistake.
  void join_warp_steps() {
    // By the barrier before them, and by variable unless they are volatile.
    std::map<std::pair<std::uint32_t, std::string>, std::vector<std::size_t>> stretches;
    for (std::size_t group = 0; group < groups_.size(); ++group) {
      DataRace& race = details(group);
      const std::uint32_t store = store_of(group), after = code_.barrier_line_before(store);
      if (race.cause == RaceCause::WarpSynchronous) stretches[{after, ""}].push_back(group);
      if (race.distance != Distance::SameWarp || mistakes_[group].space != MemorySpace::Shared ||
          !needs_only_barriers(group) || !stores_from_shared(store)) {
        continue;
      }
      // The first step reads what a barrier has settled, so only the later ones are plainly steps.
      race.is_warp_step = std::ranges::any_of(groups_[group].races, [&](const Race* each) {
        return code_.is_step(each->earlier.pc) || code_.is_step(each->later.pc);
      });
      stretches[{after, mistakes_[group].variable}].push_back(group);
    }
    const auto location = [&](std::size_t group) -> const SourceLocation& {
      return program_.locations[program_.code[store_of(group)].location];
    };
    for (auto& [key, steps] : stretches) {
      std::ranges::stable_sort(steps, {}, [&](std::size_t group) { return location(group).line; });
      const BarrierAdvice advice{.place = BarrierPlace::EachStep,
                                 .from = location(steps.front()),
                                 .to = location(steps.back()),
                                 .in_warp = true};
      const bool are_steps =
          advice.from.line != advice.to.line && details(steps.back()).is_warp_step;
      if (key.second.empty() || are_steps) share({.advice = advice, .groups = steps});
    }
  }

  const ptx::Program& program_;
  const BarrierGaps code_;
  const std::vector<RaceGroup>& groups_;
  std::vector<Mistake>& mistakes_;
  std::uint32_t fix_count_ = 0;
};

}  // namespace

void place_barriers(const machine::Launch& launch, const std::vector<Race>& races,
                    const std::vector<RaceGroup>& groups, std::vector<Mistake>& mistakes) {
  const auto is_in_block = [](const Race& race) { return race.distance != Distance::OtherBlock; };
  if (std::ranges::any_of(races, is_in_block)) BarrierPlacer(launch, races, groups, mistakes).run();
}

}  // namespace warpbox::check
