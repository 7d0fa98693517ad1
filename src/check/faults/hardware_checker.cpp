#include "check/faults/hardware_checker.h"

#include <algorithm>

#include "check/places.h"

namespace warpbox::check {
namespace {

using machine::FaultKind;

// Whether the branch leaves a loop that holds the barrier, or keeps threads from entering it.
bool leaves_loop_of(const ptx::Program& program, std::uint32_t branch, std::uint32_t barrier) {
  for (std::uint32_t pc = barrier; pc < program.code.size(); ++pc) {
    const ptx::Instruction& back = program.code[pc];
    if (back.op != ptx::Op::Branch || back.target > barrier) continue;
    for (std::uint32_t inside = back.target; inside <= pc; ++inside) {
      if (program.code[inside].location == program.code[branch].location) return true;
    }
  }
  return false;
}

std::optional<Mistake> warning_for(const FinishedLaunch& finished, const machine::Fault& fault) {
  const auto also_raised = [&](FaultKind worse) {
    return std::ranges::count(finished.result.faults, worse, &machine::Fault::kind) != 0;
  };
  const machine::Launch& launch = finished.launch;
  Mistake mistake{.severity = Severity::Warning,
                  .kernel = launch.kernel->name,
                  .count = fault.count,
                  .places = {place_at(launch, fault.at)}};
  if (fault.kind == FaultKind::SkippedBarrier && !also_raised(FaultKind::DivergentBarrier)) {
    mistake.kind = FindingKind::BarrierDivergence;
    mistake.places.push_back(place_at(launch, fault.other));
    mistake.details =
        SkippedBarrier{.leaves_loop = leaves_loop_of(*launch.program, fault.other.pc, fault.at.pc)};
  } else if (fault.kind == FaultKind::DeepRecursion && !also_raised(FaultKind::StackOverflow)) {
    mistake.kind = FindingKind::StackOverflow;
    mistake.details =
        DeepRecursion{.calls = fault.address, .stack_bytes = finished.limits.stack_bytes};
  } else if (fault.kind == FaultKind::PrintfFormat || fault.kind == FaultKind::PrintfArguments) {
    mistake.kind = FindingKind::ApiError;
    mistake.details = UnprintableCall{.conversion = fault.text, .arguments = fault.address};
  } else {
    return std::nullopt;
  }
  return mistake;
}

}  // namespace

std::vector<Mistake> HardwareChecker::mistakes_so_far(const FinishedLaunch& paused) const {
  std::vector<Mistake> mistakes;
  for (const machine::Fault& fault : paused.result.faults) {
    if (auto mistake = warning_for(paused, fault)) mistakes.push_back(std::move(*mistake));
  }
  return mistakes;
}

void HardwareChecker::review_launch(const FinishedLaunch& finished) {
  for (Mistake& mistake : mistakes_so_far(finished)) report(std::move(mistake));
}

}  // namespace warpbox::check
