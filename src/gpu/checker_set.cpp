#include "gpu/checker_set.h"

#include <algorithm>
#include <numeric>

#include "explain/explain.h"

namespace warpbox {

using check::Checker;
using check::Mistake;

bool CheckerSet::any_replays(std::span<const std::unique_ptr<Checker>> checkers) {
  return std::ranges::any_of(checkers, [](const auto& checker) { return checker->replays(); });
}

template <class Tell>
void CheckerSet::tell_each(Tell tell) {
  std::vector<Mistake> mistakes;
  for (const std::unique_ptr<Checker>& checker : checkers_) {
    tell(*checker);
    for (Mistake& mistake : checker->take_mistakes()) {
      if (auto note = explain::to_note(mistake)) {
        notes_.push_back(std::move(*note));
      } else {
        mistakes.push_back(std::move(mistake));
      }
    }
  }
  list_causes(std::move(mistakes));
}

// Of two mistakes that each explain the other, the first stays. A mistake that has been explained
// still explains others: one fence may cure two variables, and the lost updates of both.
void CheckerSet::list_causes(std::vector<Mistake> mistakes) {
  std::vector<std::size_t> causes(mistakes.size());
  std::iota(causes.begin(), causes.end(), 0);
  for (std::size_t effect = mistakes.size(); effect-- > 0;) {
    for (std::size_t each = 0; each < mistakes.size(); ++each) {
      std::size_t root = each;
      while (causes[root] != root) root = causes[root];
      if (root == effect || !follows_from(mistakes[effect], mistakes[each])) continue;
      // What is accepted for one variable must not hide the same mistake on another.
      if (mistakes[root].variable != mistakes[effect].variable &&
          findings_.suppress(explain::to_finding(mistakes[root]))) {
        continue;
      }
      causes[effect] = root;
      break;
    }
  }
  for (std::size_t each = 0; each < mistakes.size(); ++each) {
    if (causes[each] == each) findings_.add(explain::to_finding(mistakes[each]));
  }
}

std::vector<machine::Observer*> CheckerSet::observers_of_launch(const Ordering& ordering) {
  std::vector<machine::Observer*> observers;
  for (const std::unique_ptr<Checker>& checker : checkers_) {
    if (checker->observes_launch(ordering)) observers.push_back(checker.get());
  }
  return observers;
}

void CheckerSet::review_launch(machine::Machine& machine, const machine::Launch& launch,
                               const machine::RunOptions& run, const machine::RunResult& result,
                               const RunAgain& run_again) {
  std::span<const std::unique_ptr<Checker>> later = checkers_;
  const auto replay = [&](const std::vector<machine::Observer*>& observers) {
    machine.roll_back();
    if (any_replays(later)) machine.memory().checkpoint();
    machine::RunOptions again = run;
    again.observers = observers;
    run_again(again);
  };
  const auto try_lanes = [&](bool lockstep, std::uint64_t budget) {
    machine.roll_back();
    machine.memory().checkpoint();
    machine::RunOptions other = run;
    other.observers = {};
    other.lockstep = lockstep;
    other.max_instructions = budget;
    machine::RunResult outcome = run_again(other);
    replay({});
    return outcome;
  };
  const auto wants_details = [this](const Mistake& mistake) {
    return findings_.wants_details(explain::to_finding(mistake));
  };
  tell_each([&](Checker& checker) {
    later = later.subspan(1);
    check::FinishedLaunch finished{
        .launch = launch, .result = result, .limits = run.limits, .wants_details = wants_details};
    if (checker.replays() && !result.was_stopped()) finished.replay = replay;
    if (finished.replay) finished.try_lanes = try_lanes;
    checker.review_launch(finished);
  });
}

void CheckerSet::transferred(const check::Transfer& transfer) {
  tell_each([&](Checker& checker) { checker.transferred(transfer); });
}

void CheckerSet::freed(const machine::Allocation& allocation) {
  tell_each([&](Checker& checker) { checker.freed(allocation); });
}

void CheckerSet::host_waited(const std::vector<std::uint64_t>& positions) {
  tell_each([&](Checker& checker) { checker.host_waited(positions); });
}

std::vector<Gpu::BusyPage> CheckerSet::busy_host_pages() const {
  std::vector<Gpu::BusyPage> all;
  for (const std::unique_ptr<Checker>& checker : checkers_) {
    std::ranges::copy(checker->busy_host_pages(), std::back_inserter(all));
  }
  return all;
}

}  // namespace warpbox
