#include "check/faults/hang_checker.h"

#include <algorithm>

#include "check/places.h"

namespace warpbox::check {
namespace {

using machine::Whereabouts;

constexpr std::size_t kMostPlaces = 4;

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

void diagnose_deadlock(const ptx::Program& program, const Whereabouts& first, Hang& hang) {
  const ptx::Instruction& instruction = program.code[first.at.pc];
  hang.polls = instruction.op == ptx::Op::Load || instruction.op == ptx::Op::Atomic;
  if (first.stale) {
    hang.cause = Hang::Cause::StaleValue;
  } else if (takes_lock(instruction)) {
    hang.cause = Hang::Cause::Lock;
  } else if (hang.polls) {
    hang.cause = hang.blocks_waiting != 0 ? Hang::Cause::AbsentBlock : Hang::Cause::AbsentWriter;
  } else {
    hang.cause = Hang::Cause::EndlessLoop;
  }
}

}  // namespace

void HangChecker::review_launch(const FinishedLaunch& finished) {
  const machine::Launch& launch = finished.launch;
  const machine::RunResult& result = finished.result;
  if (!result.hung()) return;

  Mistake mistake{.kernel = launch.kernel->name, .count = 0};
  Hang hang{.blocks_waiting = result.blocks_waiting,
            .block_slots = launch.block_slots,
            .occupancy = launch.occupancy};
  const std::vector<Whereabouts> lines = by_line(*launch.program, result.whereabouts);
  for (const Whereabouts& line : lines) {
    mistake.count += line.threads;
    if (mistake.places.size() == kMostPlaces) continue;
    mistake.places.push_back(place_at(launch, line.at));
    hang.threads.push_back({.count = line.threads, .blocked = line.blocked});
  }

  if (result.status == LaunchStatus::Deadlock) {
    mistake.kind = FindingKind::Deadlock;
    diagnose_deadlock(*launch.program, lines.front(), hang);
  } else if (result.status == LaunchStatus::OverBudget) {
    mistake.kind = FindingKind::Budget;
    hang.cause = Hang::Cause::OverBudget;
    hang.instructions = budget_;
  } else {
    mistake.kind = FindingKind::Interrupted;
    mistake.count = 1;
    hang.cause = Hang::Cause::Interrupted;
    hang.instructions = result.stats.warp_instructions;
  }
  mistake.details = std::move(hang);
  report(std::move(mistake));
}

}  // namespace warpbox::check
