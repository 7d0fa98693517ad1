#include "check/faults/fault_checker.h"

#include <algorithm>

#include "check/faults/bad_access.h"
#include "check/places.h"
#include "machine/warp/control_flow.h"

namespace warpbox::check {
namespace {

using machine::Fault;
using machine::FaultKind;
using machine::Launch;

// Whether arithmetic uses a shuffle's result before any branch or choice could discard it.
bool used_unconditionally(const ptx::Program& program, std::uint32_t pc) {
  const ptx::Operand result = program.code[pc].dst[0];
  const auto is_result = [&](ptx::Operand row) {
    return row.bank == result.bank && row.offset == result.offset;
  };
  const auto is_predicate = [](ptx::Operand row) { return row.bank == ptx::Bank::Predicate; };
  for (std::uint32_t at = pc + 1; at < program.code.size(); ++at) {
    const ptx::Instruction& next = program.code[at];
    if (next.op == ptx::Op::Branch || next.op == ptx::Op::Return || next.op == ptx::Op::Exit) break;
    const auto *first = next.src.begin(), *last = first + next.src_count;
    if (std::any_of(first, last, is_result)) {
      return !next.guarded && std::none_of(first, last, is_predicate);
    }
  }
  return false;
}

// A GPU goes on after some faults without a sign, so `run` does too.
bool is_reported(const Launch& launch, const Fault& fault, bool checking) {
  switch (fault.kind) {
    case FaultKind::DivisionByZero:
    case FaultKind::DivergentBarrier:
    case FaultKind::NotInOwnMask: return checking;
    case FaultKind::AbsentLane:
      return checking && used_unconditionally(*launch.program, fault.at.pc);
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
  if (cause == AbsentLane) mistake.severity = Severity::Warning;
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

Mistake mistake_of(const Launch& launch, const Fault& fault) {
  switch (fault.kind) {
    case FaultKind::BadFree: return bad_free(launch, fault);
    case FaultKind::DivergentBarrier: return divergent_barrier(launch, fault);
    case FaultKind::NotInOwnMask: return wrong_mask(launch, fault, WrongMask::Cause::NotInOwnMask);
    case FaultKind::MaskNeverMet: return wrong_mask(launch, fault, WrongMask::Cause::NeverMet);
    case FaultKind::AbsentLane: return wrong_mask(launch, fault, WrongMask::Cause::AbsentLane);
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
    if (!is_reported(finished.launch, fault, checking_)) continue;
    Mistake mistake = mistake_of(finished.launch, fault);
    mistake.kernel = finished.launch.kernel->name;
    mistake.count = fault.count;
    report(std::move(mistake));
  }
}

}  // namespace warpbox::check
