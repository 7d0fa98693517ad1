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
        if (std::ranges::count(notes_, note->message, &Note::message) == 0) notes_.push_back(*note);
      } else if (!follows_from_earlier(mistake)) {
        remember_cause(mistake);
        mistakes.push_back(std::move(mistake));
      }
    }
  }
  if (!mistakes.empty()) list_causes(mistakes);
}

// Of two mistakes that each explain the other, the first stays. A mistake that has been explained
// still explains others: one fence may cure two variables, and the lost updates of both.
std::vector<std::size_t> CheckerSet::find_causes(const std::vector<Mistake>& mistakes) {
  std::vector<std::size_t> causes(mistakes.size());
  std::iota(causes.begin(), causes.end(), 0);
  const auto root_of = [&](std::size_t each) {
    while (causes[each] != each) each = causes[each];
    return each;
  };
  const auto is_suppressed = [&](std::size_t each) {
    return findings_.suppress(explain::to_finding(mistakes[each]));
  };
  const auto find_cause = [&](std::size_t effect) {
    for (std::size_t each = 0; each < mistakes.size(); ++each) {
      const std::size_t root = root_of(each);
      if (root == effect || !follows_from(mistakes[effect], mistakes[each])) continue;
      if (did_harm(mistakes[effect]) && mistakes[root].severity != Severity::Error) continue;
      // What is accepted for one variable must not hide the same mistake on another.
      if (mistakes[root].variable == mistakes[effect].variable || !is_suppressed(root)) return root;
    }
    return effect;
  };
  for (std::size_t effect = mistakes.size(); effect-- > 0;) causes[effect] = find_cause(effect);
  for (std::size_t each = 0; each < mistakes.size(); ++each) causes[each] = root_of(each);
  return causes;
}

void CheckerSet::list_causes(const std::vector<Mistake>& mistakes) {
  const std::vector<std::size_t> causes = find_causes(mistakes);
  std::vector<bool> is_listed(mistakes.size());
  const auto list = [&](std::size_t cause) {
    if (causes[cause] != cause || is_listed[cause]) return;
    is_listed[cause] = true;
    Finding finding = explain::to_finding(mistakes[cause]);
    for (std::size_t effect = 0; effect < mistakes.size(); ++effect) {
      const Mistake& other = mistakes[effect];
      if (causes[effect] != cause || other.variable == finding.variable ||
          other.kind == FindingKind::Uninitialized ||
          mistakes[cause].kind == FindingKind::Uninitialized) {
        continue;
      }
      // A rule for that variable counts as used, although it would have no finding of its own.
      if (!findings_.suppress(explain::to_finding(other)))
        check::add_variable(finding, other.variable);
    }
    explain::note_other_variables(finding);
    findings_.add(std::move(finding));
  };
  for (std::size_t each = 0; each < mistakes.size(); ++each) {
    if (causes[each] != each) continue;
    // An error that a warning explains is listed too, after it.
    for (std::size_t cause = each + 1; cause < mistakes.size(); ++cause) {
      if (follows_from(mistakes[each], mistakes[cause])) list(cause);
    }
    list(each);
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
  const auto follow = [&](machine::GlobalMarks& marks) {
    const bool is_timed = launch.config.order.empty();  // Only that machine follows values.
    machine.roll_back();
    if (!is_timed || any_replays(later)) machine.memory().checkpoint();
    machine::RunOptions following = run;
    following.observers = {};
    following.marks = &marks;
    machine::RunResult outcome = run_again(following);
    if (!is_timed) replay({});
    return outcome;
  };
  const auto wants_details = [this](const Mistake& mistake) {
    return findings_.wants_details(explain::to_finding(mistake));
  };
  tell_each([&](Checker& checker) {
    later = later.subspan(1);
    check::FinishedLaunch finished{.launch = launch,
                                   .result = result,
                                   .memory = machine.memory(),
                                   .limits = run.limits,
                                   .wants_details = wants_details};
    if (checker.replays() && !result.was_stopped()) finished.replay = replay;
    if (finished.replay) {
      finished.try_lanes = try_lanes;
      finished.follow = follow;
    }
    checker.review_launch(finished);
  });
}

std::vector<Finding> CheckerSet::findings_so_far(const check::FinishedLaunch& paused) const {
  CheckerSet trial(findings_);
  std::vector<Mistake> mistakes;
  for (const std::unique_ptr<Checker>& checker : checkers_) {
    std::ranges::move(checker->mistakes_so_far(paused), std::back_inserter(mistakes));
  }
  trial.list_causes(mistakes);
  const std::vector<Finding>& all = trial.findings_.findings();
  return {all.begin() + std::ssize(findings_.findings()), all.end()};
}

// An unwritten value is reported when it matters, which may be long after the race that let it be
// read.
void CheckerSet::remember_cause(const Mistake& mistake) {
  if (mistake.kind != FindingKind::Race && mistake.kind != FindingKind::MissingFence) return;
  if (earlier_causes_.size() == check::FindingList::kMostFindings) return;
  earlier_causes_.try_emplace(check::identity_of(explain::to_finding(mistake)), mistake);
}

bool CheckerSet::follows_from_earlier(const Mistake& mistake) const {
  return mistake.kind == FindingKind::Uninitialized &&
         std::ranges::any_of(earlier_causes_, [&](const auto& cause) {
           return follows_from(mistake, cause.second);
         });
}

std::optional<check::FindingList> CheckerSet::findings_if_host_is_done() const {
  std::optional<check::FindingList> all;
  for (const std::unique_ptr<Checker>& checker : checkers_) {
    for (const Mistake& mistake : checker->mistakes_if_host_is_done()) {
      if (follows_from_earlier(mistake)) continue;
      if (!all) all = findings_;
      all->add(explain::to_finding(mistake));
    }
  }
  return all;
}

void CheckerSet::transferred(const check::Transfer& transfer) {
  tell_each([&](Checker& checker) { checker.transferred(transfer); });
}

void CheckerSet::freed(const machine::Allocation& allocation) {
  tell_each([&](Checker& checker) { checker.freed(allocation); });
}

void CheckerSet::host_waited(std::uint32_t stream, std::uint64_t position) {
  tell_each([&](Checker& checker) { checker.host_waited(stream, position); });
}

void CheckerSet::allocated_in_stream(const machine::Allocation& allocation,
                                     const Ordering& ordering) {
  tell_each([&](Checker& checker) { checker.allocated_in_stream(allocation, ordering); });
}

void CheckerSet::freeing_in_stream(const machine::Allocation& allocation,
                                   const Ordering& ordering) {
  tell_each([&](Checker& checker) { checker.freeing_in_stream(allocation, ordering); });
}

Gpu::PageChanges CheckerSet::take_page_changes() {
  Gpu::PageChanges changes;
  for (const std::unique_ptr<Checker>& checker : checkers_) checker->take_page_changes(changes);
  return changes;
}

std::vector<Gpu::BusyPage> CheckerSet::busy_host_pages() const {
  std::vector<Gpu::BusyPage> all;
  for (const std::unique_ptr<Checker>& checker : checkers_) {
    std::ranges::copy(checker->busy_host_pages(), std::back_inserter(all));
  }
  return all;
}

}  // namespace warpbox
