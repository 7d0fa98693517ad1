#include "check/atomics/strong_access.h"

#include "check/places.h"
#include "machine/names.h"

namespace warpbox::check {

Place Describer::place(const Trace& access) const {
  const std::uint32_t index = order.index_in_block(access.stamp.thread);
  const WarpId who{.block = order.block_of(access.stamp.thread),
                   .sm = access.sm,
                   .warp = static_cast<std::uint16_t>(index / kWarpSize)};
  Place place = place_at(launch, {.who = who, .lane = index % kWarpSize, .pc = access.pc});
  const ptx::Role role = launch.program->accesses[launch.program->code[access.pc].target].role;
  if (role == ptx::Role::Load) place.access = AccessKind::Read;
  if (role == ptx::Role::Store) place.access = AccessKind::Write;
  return place;
}

std::string Describer::element(const StrongAccess& access) const {
  const Access& warp = *access.warp;
  return element_name(launch, warp.allocation, warp.shared_variable, warp.offset(access.lane),
                      warp.bytes);
}

Story Describer::format(std::uint32_t pc, std::uint32_t other_pc) const {
  const auto holds_float = [&](std::uint32_t each) {
    return launch.program->accesses[launch.program->code[each].target].holds_float;
  };
  return empty_story(launch.program->code[pc].size, holds_float(pc) || holds_float(other_pc));
}

HandOffStep Describer::step(const Trace& access, const StrongAccess& on_word) const {
  const Place at = place(access);
  return {.thread = at.thread.value_or(ThreadId{}),
          .location = at.location,
          .access = at.access,
          .element = element(on_word),
          .format = format(access.pc, on_word.pc),
          .is_shared = on_word.warp->allocation == nullptr};
}

Mistake Describer::warning(FindingKind kind, const Trace& earlier, const StrongAccess& later,
                           Details details) const {
  Mistake mistake = mistake_at(launch, *later.warp, later.lane, kind, std::move(details));
  mistake.severity = Severity::Warning;
  mistake.places = {place(earlier), place(later)};
  return mistake;
}

}  // namespace warpbox::check
