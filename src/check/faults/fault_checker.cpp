#include "check/faults/fault_checker.h"

#include "check/faults/active_mask.h"
#include "check/faults/bad_access.h"
#include "check/places.h"
#include "machine/warp/control_flow.h"

namespace warpbox::check {
namespace {

using machine::Fault;
using machine::FaultKind;
using machine::Launch;

// A GPU goes on after some faults without a sign, so `run` does too.
bool is_reported(const Fault& fault, bool checking) {
  switch (fault.kind) {
    case FaultKind::DivisionByZero:
    case FaultKind::DivergentBarrier:
    case FaultKind::NotInOwnMask: return checking;
    case FaultKind::SkippedBarrier:  // These are for other checkers.
    case FaultKind::DeepRecursion:
    case FaultKind::PrintfFormat:
    case FaultKind::PrintfArguments:
    case FaultKind::Unwritten:
    case FaultKind::StoredUnwritten:
    case FaultKind::PassedSpinner: return false;
    default: return true;
  }
}

Mistake at_fault(const Launch& launch, const Fault& fault, FindingKind kind, Details details) {
  return {.kind = kind, .places = {place_at(launch, fault.at)}, .details = std::move(details)};
}

Mistake divergent_barrier(const Launch& launch, const Fault& fault) {
  Mistake mistake = at_fault(launch, fault, FindingKind::BarrierDivergence, DivergentBarrier{});
  mistake.places.push_back(place_at(launch, fault.other));
  return mistake;
}

Mistake wrong_mask(const Launch& launch, const Fault& fault, WrongMask::Cause cause) {
  using enum WrongMask::Cause;
  const WrongMask details{.cause = cause,
                          .mask = static_cast<std::uint32_t>(fault.address),
                          .lane = cause == NotInOwnMask ? fault.at.lane : fault.other.lane};
  Mistake mistake = at_fault(launch, fault, FindingKind::WarpMask, details);
  if (cause == NeverMet) mistake.places.push_back(place_at(launch, fault.other));
  return mistake;
}

WrongMask::Cause cause_of(machine::Absence absence) {
  using enum WrongMask::Cause;
  if (absence == machine::Absence::OutsideMask) return OutsideMask;
  return absence == machine::Absence::Exited ? ExitedLane : NoSuchLane;
}

Mistake absent_lane(const Launch& launch, const Fault& fault) {
  const WrongMask details{.cause = cause_of(fault.origin.absence),
                          .mask = static_cast<std::uint32_t>(fault.origin.detail),
                          .lane = fault.origin.source,
                          .use = use_of(fault.use),
                          .from_active_mask = has_active_mask(*launch.program, fault.at.pc)};
  Mistake mistake = at_fault(launch, fault, FindingKind::WarpMask, details);
  mistake.places.push_back(place_at(launch, fault.other));
  mistake.severity = Severity::Warning;
  return mistake;
}

std::optional<Mistake> mask_by_chance(const Launch& launch, const Fault& fault) {
  const auto pc = find_trust_in_active_mask(*launch.program, fault.at.pc);
  if (!pc) return std::nullopt;
  using enum WrongMask::Cause;
  const bool shuffles = launch.program->code[*pc].op == ptx::Op::WarpSync;
  Mistake mistake = at_fault(launch, fault, FindingKind::WarpMask,
                             WrongMask{.cause = shuffles ? ShuffleByChance : VoteByChance,
                                       .mask = static_cast<std::uint32_t>(fault.address)});
  mistake.places.push_back(
      place_at(launch, {.who = fault.at.who, .lane = fault.at.lane, .pc = *pc}));
  mistake.severity = Severity::Warning;
  return mistake;
}

Mistake bad_free(const Launch& launch, const Fault& fault) {
  const machine::Allocation* block = fault.allocation;
  const bool twice = block != nullptr && block->freed && block->base == fault.address;
  Mistake mistake =
      at_fault(launch, fault, twice ? FindingKind::UseAfterFree : FindingKind::ApiError,
               BadFree{.twice = twice});
  mistake.space = MemorySpace::Global;
  if (block != nullptr) add_allocation_place(mistake, *block);
  return mistake;
}

std::optional<Mistake> mistake_of(const Launch& launch, const Fault& fault) {
  switch (fault.kind) {
    case FaultKind::BadFree: return bad_free(launch, fault);
    case FaultKind::DivergentBarrier: return divergent_barrier(launch, fault);
    case FaultKind::NotInOwnMask: return wrong_mask(launch, fault, WrongMask::Cause::NotInOwnMask);
    case FaultKind::MaskNeverMet: return wrong_mask(launch, fault, WrongMask::Cause::NeverMet);
    case FaultKind::AbsentLane: return absent_lane(launch, fault);
    case FaultKind::MaskByChance: return mask_by_chance(launch, fault);
    case FaultKind::DivisionByZero:
      return at_fault(launch, fault, FindingKind::DivisionByZero, DivisionByZero{});
    case FaultKind::Assertion:
      return at_fault(launch, fault, FindingKind::Assertion, FailedAssertion{fault.text});
    case FaultKind::Trap: return at_fault(launch, fault, FindingKind::Trap, Trap{});
    case FaultKind::BadCall: return at_fault(launch, fault, FindingKind::OutOfBounds, BadCall{});
    case FaultKind::StackOverflow:
      return at_fault(launch, fault, FindingKind::StackOverflow,
                      StackOverflow{.most_calls = machine::kMaxCallDepth,
                                    .most_bytes_per_sm = machine::kMaxStackBytesPerSm});
    default: return bad_access(launch, fault);
  }
}

}  // namespace

void FaultChecker::review_launch(const FinishedLaunch& finished) {
  for (const Fault& fault : finished.result.faults) {
    if (!is_reported(fault, checking_)) continue;
    std::optional<Mistake> mistake = mistake_of(finished.launch, fault);
    if (!mistake) continue;
    mistake->kernel = finished.launch.kernel->name;
    mistake->count = fault.count;
    report(std::move(*mistake));
  }
}

}  // namespace warpbox::check
