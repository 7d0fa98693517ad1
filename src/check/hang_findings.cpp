#include "check/hang_findings.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/numbers.h"
#include "check/wording.h"

namespace warpbox::check {
namespace {

using machine::Launch;
using machine::Whereabouts;

constexpr std::size_t kMostSites = 4;

// One for each line, with the threads that are doing something first.
std::vector<Whereabouts> by_line(const ptx::Program& program, const std::vector<Whereabouts>& all) {
  const auto line_of = [&](const Whereabouts& place) {
    const SourceLocation& location = program.locations[program.code[place.at.pc].location];
    return std::tie(location.file, location.line);
  };
  std::vector<Whereabouts> places;
  for (const Whereabouts& place : all) {
    const auto same = std::find_if(places.begin(), places.end(), [&](const Whereabouts& other) {
      return line_of(other) == line_of(place) && other.blocked == place.blocked;
    });
    if (same == places.end()) {
      places.push_back(place);
    } else {
      same->threads += place.threads;
      same->stale |= place.stale;
    }
  }
  std::stable_sort(places.begin(), places.end(), [](const Whereabouts& a, const Whereabouts& b) {
    return std::tuple(!a.stale, a.blocked, b.threads) < std::tuple(!b.stale, b.blocked, a.threads);
  });
  return places;
}

bool takes_lock(const ptx::Instruction& instruction) {
  const auto op = instruction.atomic_op();
  // `atomicCAS(p, x, x)` changes nothing: it is a way to read.
  const ptx::Operand expected = instruction.src[1], desired = instruction.src[2];
  const bool changes = expected.bank != desired.bank || expected.offset != desired.offset;
  return instruction.op == ptx::Op::Atomic &&
         ((op == ptx::AtomicOp::Cas && changes) || op == ptx::AtomicOp::Exchange);
}

void explain_deadlock(const Launch& launch, const machine::RunResult& outcome,
                      const Whereabouts& first, Finding& finding) {
  const ptx::Instruction& instruction = launch.program->code[first.at.pc];
  const bool polls = instruction.op == ptx::Op::Load || instruction.op == ptx::Op::Atomic;
  if (first.stale) {
    finding.message = "the kernel waits for ever on a stale value in an L1 cache";
    finding.notes = {
        "memory already holds the new value, but nothing tells this SM's cache, and a plain read "
        "keeps hitting the old one"};
    finding.helps = {
        "poll with an atomic or a `volatile` read, and call `__threadfence()` on both sides"};
  } else if (takes_lock(instruction)) {
    finding.message = "the kernel waits for ever for a lock that is never released";
    finding.helps = {
        "release the lock on every path, check that it starts unlocked, and do not wait at a "
        "barrier or for another lock while holding it"};
  } else if (polls && outcome.blocks_waiting != 0) {
    finding.message = "the kernel waits for ever for a block that cannot be resident";
    finding.helps = {
        "split the kernel in two where blocks wait for each other, or launch no more blocks than "
        "fit at once, with `cudaLaunchCooperativeKernel`"};
  } else if (polls) {
    finding.message = "the kernel waits for ever for a value that no thread will write";
    finding.notes = {
        "launches run one at a time here, so a kernel cannot wait for another one or for the host"};
    finding.helps = {"check that some thread sets it, and can get there while the others wait"};
  } else {
    finding.message = "the kernel is in a loop that never ends";
    finding.helps = {"check that each round changes what the loop's condition tests"};
  }
  if (outcome.blocks_waiting != 0 && polls) {
    constexpr const char* kLimits[] = {"threads", "block slots", "registers", "shared memory"};
    finding.notes.push_back(fmt::format(
        "{} cannot start: only {} fit at once ({} per SM, limited by {}), and a block keeps "
        "its place until it ends",
        base::counted(outcome.blocks_waiting, "block"), base::with_commas(launch.block_slots()),
        launch.occupancy.blocks_per_sm, kLimits[static_cast<int>(launch.occupancy.limited_by)]));
  }
}

}  // namespace

Finding describe_hang(const Launch& launch, const machine::RunResult& outcome,
                      std::uint64_t max_instructions) {
  const std::vector<Whereabouts> places = by_line(*launch.program, outcome.whereabouts);
  Finding finding{.kernel = launch.kernel->name, .count = 0};
  for (const Whereabouts& place : places) {
    finding.count += place.threads;
    if (finding.sites.size() == kMostSites) continue;
    Site& site = finding.sites.emplace_back(site_at(launch, place.at, ""));
    const std::string who = thread_text(site.thread.value_or(ThreadId{}));
    site.label = place.threads == 1
                     ? fmt::format("{} {} here", who, place.blocked ? "waits" : "is")
                     : fmt::format("{} {} here, such as {}", base::counted(place.threads, "thread"),
                                   place.blocked ? "wait" : "are", who);
  }

  if (outcome.status == LaunchStatus::Deadlock) {
    finding.kind = "deadlock";
    explain_deadlock(launch, outcome, places.front(), finding);
    return finding;
  }
  if (outcome.status == LaunchStatus::OverBudget) {
    finding.kind = "budget";
    finding.message = fmt::format("the kernel has not ended after {}",
                                  base::counted(max_instructions, "warp instruction"));
    finding.helps = {
        "look for a loop that never ends; if it only needs longer, raise `--max-instructions`"};
  } else {
    finding.kind = "interrupted";
    finding.count = 1;
    finding.message = fmt::format(
        "interrupted after {}", base::counted(outcome.stats.warp_instructions, "warp instruction"));
  }
  if (outcome.blocks_waiting != 0) {
    finding.notes = {base::counted(outcome.blocks_waiting, "block") + " had not started"};
  }
  return finding;
}

}  // namespace warpbox::check
