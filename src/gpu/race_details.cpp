#include "gpu/race_details.h"

#include <algorithm>
#include <deque>

#include "check/race/story.h"
#include "check/race/update_counter.h"
#include "check/race_findings.h"

namespace warpbox {
namespace {

constexpr std::size_t kMostStoriesPerLaunch = 12;

}  // namespace

std::vector<Finding> race_findings(const FinishedLaunch& finished,
                                   const std::vector<check::Race>& races,
                                   check::FindingList& known) {
  const std::vector<check::RaceGroup> groups = check::group_races(finished.launch, races);
  std::vector<Finding> findings;
  std::vector<std::size_t> detailed;
  std::deque<check::StoryTeller> tellers;
  std::vector<std::uint32_t> updates;
  for (const check::RaceGroup& group : groups) {
    const Finding& finding = findings.emplace_back(check::describe_race(finished.launch, group));
    if (!finished.repeatable || tellers.size() == kMostStoriesPerLaunch ||
        known.suppress(finding) || !known.has_use_for_details(finding)) {
      continue;
    }
    detailed.push_back(findings.size() - 1);
    tellers.emplace_back(group.sample, finished.use_l1);
    for (const std::uint32_t pc : group.updates) {
      if (std::count(updates.begin(), updates.end(), pc) == 0) updates.push_back(pc);
    }
  }
  if (detailed.empty()) return findings;

  // Memory ends as it did the first time, so this run must not be interrupted half-way.
  check::UpdateCounter counter(updates);
  machine::RunOptions again{finished.run.number, finished.run.first_cycle, finished.run.limits};
  for (check::StoryTeller& teller : tellers) again.observers.push_back(&teller);
  if (!updates.empty()) again.observers.push_back(&counter);
  finished.machine.roll_back();
  finished.machine.run(finished.program, finished.launch, again);

  for (std::size_t i = 0; i < detailed.size(); ++i) {
    const check::RaceGroup& group = groups[detailed[i]];
    Finding& finding = findings[detailed[i]];
    tellers[i].tell(finding);
    if (const auto lost = counter.lost(group.updates)) {
      check::explain_lost_updates(finished.launch, group, *lost, finding);
    }
  }
  return findings;
}

}  // namespace warpbox
