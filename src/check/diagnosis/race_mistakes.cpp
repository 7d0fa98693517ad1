#include "check/diagnosis/race_mistakes.h"

#include <algorithm>
#include <deque>

#include "check/diagnosis/race_cause.h"
#include "check/diagnosis/story_recorder.h"
#include "check/diagnosis/update_counter.h"

namespace warpbox::check {
namespace {

constexpr std::size_t kMostStoriesPerLaunch = 12;

// Adds their stories and their lost updates to the mistakes at the places `chosen`.
void replay_for_details(const FinishedLaunch& finished, const std::vector<RaceGroup>& groups,
                        const std::vector<std::size_t>& chosen, bool use_l1,
                        std::vector<Mistake>& mistakes) {
  std::deque<StoryRecorder> recorders;
  std::vector<machine::Observer*> observers;
  std::vector<std::uint32_t> updates;
  for (const std::size_t place : chosen) {
    observers.push_back(&recorders.emplace_back(groups[place].sample, use_l1));
    for (const std::uint32_t pc : groups[place].updates) {
      if (std::ranges::count(updates, pc) == 0) updates.push_back(pc);
    }
  }
  UpdateCounter counter(updates);
  if (!updates.empty()) observers.push_back(&counter);
  finished.replay(observers);

  for (std::size_t i = 0; i < chosen.size(); ++i) {
    Mistake& mistake = mistakes[chosen[i]];
    auto& race = std::get<DataRace>(mistake.details);
    race.story = recorders[i].story();
    mistake.lost_updates = counter.lost(groups[chosen[i]].updates);
    // Counting had stopped, and each lost update was one more time.
    if (race.settled) mistake.count = std::max(mistake.count, mistake.lost_updates.value_or(0));
  }
}

}  // namespace

std::vector<Mistake> race_mistakes(const FinishedLaunch& finished, const std::vector<Race>& races,
                                   bool use_l1) {
  const std::vector<RaceGroup> groups = group_races(finished.launch, races);
  std::vector<Mistake> mistakes;
  std::vector<std::size_t> chosen;
  for (const RaceGroup& group : groups) {
    const Mistake& mistake = mistakes.emplace_back(diagnose_race(finished.launch, group));
    if (finished.replay && chosen.size() < kMostStoriesPerLaunch &&
        finished.wants_details(mistake)) {
      chosen.push_back(mistakes.size() - 1);
    }
  }
  if (!chosen.empty()) replay_for_details(finished, groups, chosen, use_l1, mistakes);
  return mistakes;
}

}  // namespace warpbox::check
