#include "check/diagnosis/race_groups.h"

#include <algorithm>
#include <map>
#include <set>

#include "machine/names.h"

namespace warpbox::check {
namespace {

using ptx::Op;
using Line = std::pair<std::string_view, std::uint32_t>;

// A pair of lines is reported under the hazard that has most to tell.
int how_telling(Hazard hazard) {
  switch (hazard) {
    case Hazard::WarpSynchronous: return 0;
    case Hazard::MixedSizes: return 1;
    case Hazard::MissingAcquire: return 2;
    case Hazard::VolatileUpdate: return 3;
    case Hazard::StaleRead: return 4;
    case Hazard::NarrowScope: return 5;
    case Hazard::Unordered: break;
  }
  return 6;
}

/// The races on one variable, and the part that each instruction plays in them.
class Grouper {
 public:
  explicit Grouper(const ptx::Program& program) : program_(program) {}

  void note(const Race& race) {
    const auto [store, other] = store_first(race);
    if (!is_load(other)) {
      contended_.insert({store, other});
      if (line_of(store) == line_of(other)) self_racing_.insert(line_of(store));
    } else {
      loads_.insert(other);
    }
  }

  // A second pass, as it needs to know all the racing loads.
  void note_read_then_write(const Race& race) {
    const auto [store, load] = store_first(race);
    if (race.hazard == Hazard::Unordered && (feeds(load, store) || is_test_of(load, store))) {
      read_first_.insert(line_of(store));
    }
  }

  // Where threads read an element and then write it, that their writes also collide is no news.
  bool is_implied(const Race& race) const {
    const auto [store, other] = store_first(race);
    return !is_load(other) && line_of(store) == line_of(other) &&
           read_first_.contains(line_of(store));
  }

  void add(const Race& race, RaceGroup& group) const {
    group.races.push_back(&race);
    // One access may race with several instructions of a line, so the counts do not add up.
    const std::uint64_t count = std::max(group.sample.count, race.count);
    const bool settled = group.sample.settled || race.settled;
    if (rank(race) > rank(group.sample)) group.sample = race;
    group.sample.count = count;
    group.sample.settled = settled;

    const auto [store, other] = store_first(race);
    group.tests_then_stores |= is_test_of(other, store);
    if (is_check_of(other, store)) group.checked_store = store;
    add_update(store, other, group);
    add_update(other, store, group);
  }

  std::pair<Line, Line> lines_of(const Race& race) const {
    const Line a = line_of(race.earlier.pc), b = line_of(race.later.pc);
    return {std::min(a, b), std::max(a, b)};
  }

 private:
  bool is_load(std::uint32_t pc) const { return program_.code[pc].op == Op::Load; }
  bool is_store(std::uint32_t pc) const { return program_.code[pc].op == Op::Store; }
  const ptx::AccessFacts& facts(std::uint32_t pc) const {
    return program_.accesses[program_.code[pc].target];
  }
  Line line_of(std::uint32_t pc) const {
    const SourceLocation& location = program_.locations[program_.code[pc].location];
    return {location.file, location.line};
  }
  std::pair<std::uint32_t, std::uint32_t> store_first(const Race& race) const {
    if (is_load(race.earlier.pc)) return {race.later.pc, race.earlier.pc};
    return {race.earlier.pc, race.later.pc};
  }

  bool feeds(std::uint32_t load, std::uint32_t store) const {
    return std::ranges::count(facts(store).fed_by, load) != 0;
  }
  std::ptrdiff_t racing_loads_feeding(std::uint32_t store) const {
    const std::vector<std::uint32_t>& fed_by = facts(store).fed_by;
    return std::count_if(fed_by.begin(), fed_by.end(),
                         [&](std::uint32_t load) { return loads_.contains(load); });
  }
  // Each thread that passes the test stores, so two that race on the test can race on the store.
  // In an unrolled loop, the racing test may be another round's.
  bool is_check_of(std::uint32_t load, std::uint32_t store) const {
    const std::optional<ptx::Check>& check = facts(store).check;
    return is_load(load) && check && check->tests &&
           program_.code[check->read].location == program_.code[load].location &&
           (self_racing_.contains(line_of(store)) ||
            (check->decides_alone && !check->waits && check->cure != ptx::OneStep::Loop));
  }
  // A sort also tests and stores, but what it stores comes from the same array.
  bool is_test_of(std::uint32_t load, std::uint32_t store) const {
    if (is_check_of(load, store)) return true;
    return is_load(load) && is_store(store) && facts(load).steers_branch &&
           line_of(load) <= line_of(store) && self_racing_.contains(line_of(store)) &&
           racing_loads_feeding(store) == 0;
  }

  void add_update(std::uint32_t store, std::uint32_t other, RaceGroup& group) const {
    if (!is_store(store) || facts(store).fed_by.empty() || !contended_.contains(store)) return;
    if (std::ranges::count(group.updates, store) != 0 || (is_load(other) && !feeds(other, store))) {
      return;
    }
    group.updates.push_back(store);
    group.combines_elements |= racing_loads_feeding(store) > 1;
  }

  // A read against a write says more than two writes, and distant threads more than neighbours.
  std::tuple<int, Distance, bool> rank(const Race& race) const {
    return {how_telling(race.hazard), race.distance, is_load(store_first(race).second)};
  }

  const ptx::Program& program_;
  std::set<std::uint32_t> loads_;
  std::set<std::uint32_t> contended_;  ///< Writes that race with a write.
  std::set<Line> self_racing_;         ///< Lines whose writes race with each other.
  std::set<Line> read_first_;          ///< Lines that write after a racing read of their own.
};

}  // namespace

std::vector<RaceGroup> group_races(const machine::Launch& launch, const std::vector<Race>& races) {
  std::map<std::string, Grouper> by_variable;
  const auto grouper_of = [&](const Race& race) -> Grouper& {
    const std::string name = variable_name(launch, race.allocation, race.shared_variable);
    return by_variable.try_emplace(name, *launch.program).first->second;
  };
  for (const Race& race : races) grouper_of(race).note(race);
  for (const Race& race : races) grouper_of(race).note_read_then_write(race);

  std::vector<RaceGroup> groups;
  std::map<std::pair<const Grouper*, std::pair<Line, Line>>, std::size_t> places;
  for (const Race& race : races) {
    const Grouper& grouper = grouper_of(race);
    if (grouper.is_implied(race)) continue;
    const std::size_t place =
        places.try_emplace({&grouper, grouper.lines_of(race)}, groups.size()).first->second;
    if (place == groups.size()) groups.push_back({race});
    grouper.add(race, groups[place]);
  }
  // Updates that a store loses by itself must not be counted again in its race with an atomic.
  const auto has_atomic = [&](const RaceGroup& group) {
    const std::vector<ptx::Instruction>& code = launch.program->code;
    return code[group.sample.earlier.pc].op == Op::Atomic ||
           code[group.sample.later.pc].op == Op::Atomic;
  };
  for (RaceGroup& group : groups) {
    if (!has_atomic(group)) continue;
    std::erase_if(group.updates, [&](std::uint32_t store) {
      return std::any_of(groups.begin(), groups.end(), [&](const RaceGroup& other) {
        return !has_atomic(other) && std::ranges::count(other.updates, store) != 0;
      });
    });
  }
  return groups;
}

}  // namespace warpbox::check
