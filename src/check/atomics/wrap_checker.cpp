#include "check/atomics/wrap_checker.h"

#include <algorithm>

#include "check/atomics/aliases.h"
#include "check/atomics/strong_access.h"
#include "check/places.h"
#include "machine/launch.h"
#include "machine/names.h"

namespace warpbox::check {

void WrapChecker::launch_started(const machine::Launch& launch) {
  launch_ = &launch;
  blind_.clear();
  for_each_instruction(launch, [&](const ptx::Instruction& each) {
    const bool wraps = each.is_atomic(ptx::AtomicOp::Inc) || each.is_atomic(ptx::AtomicOp::Dec);
    if (wraps && each.dst_count == 0) blind_.push_back(&each);
  });
  if (blind_.empty()) return;
  Targets watched;
  for_each_instruction(launch, [&](const ptx::Instruction& each) {
    if (each.is_access() && each.order != ptx::Order::Weak && each.dst_count != 0)
      watched.add(launch, each);
  });
  std::erase_if(blind_, [&](auto* each) { return watched.may_alias(launch, *each); });
}

void WrapChecker::access(const machine::Access& access) {
  if (std::ranges::find(blind_, access.instruction) == blind_.end()) return;
  const bool counts_up = access.instruction->is_atomic(ptx::AtomicOp::Inc);
  for (const unsigned lane : EachLane{access.lanes}) {
    const auto before = static_cast<std::uint32_t>(access.values[lane]);
    const auto after = static_cast<std::uint32_t>(value_left(access, lane));
    if (after == (counts_up ? before + 1 : before - 1)) continue;
    report_once({access.pc, 0}, 1, [&] {
      const WrappedCounter details{
          .element = element_name(*launch_, access.allocation, access.shared_variable,
                                  access.offset(lane), access.bytes),
          .counts_up = counts_up,
          .before = before,
          .after = after};
      Mistake mistake = mistake_at(*launch_, access, lane, FindingKind::LostUpdate, details);
      mistake.severity = Severity::Warning;
      return mistake;
    });
  }
}

}  // namespace warpbox::check
