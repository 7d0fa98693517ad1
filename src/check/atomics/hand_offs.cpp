#include "check/atomics/hand_offs.h"

#include <algorithm>

namespace warpbox::check {

void HandOffs::check(const Trace& write, const StrongAccess& use, bool on_its_way) {
  if (write.event == 0 || !plan_.needs(use.pc, write.pc) ||
      describe_.order.precedes(write.stamp, use.who(), use.stamp.thread)) {
    return;
  }
  const bool is_old = on_its_way && plan_.facts(use.pc).role != ptx::Role::Store;
  signals_.for_each_covering(write.stamp, use, [&](const Sighting& sighting) {
    if (plan_.depends(use.pc, sighting.read.pc)) suspect(write, use, sighting, is_old);
  });
}

void HandOffs::suspect(const Trace& write, const StrongAccess& use, const Sighting& sighting,
                       bool is_old) {
  const auto [place, is_new] =
      places_.try_emplace({write.pc, use.kin, sighting.kin}, suspects_.size());
  if (is_new) suspects_.emplace_back().mistake.count = 0;
  Suspect& known = suspects_[place->second];
  const std::uint64_t count = ++known.mistake.count;

  // The first has the shortest story, but two blocks need more than two neighbours do.
  const auto is_far = [&](const Trace& one, const Trace& other) {
    return describe_.order.block_of(one.stamp.thread) !=
           describe_.order.block_of(other.stamp.thread);
  };
  const bool is_later_ticket = plan_.facts(sighting.read.pc).draws_ticket && !is_new &&
                               known.sighting.writes != known.sighting.flag->writes &&
                               sighting.writes == sighting.flag->writes;
  if (!is_new && !is_later_ticket &&
      std::pair(is_old, is_far(write, use)) <=
          std::pair(known.read_old_value, is_far(known.write, known.use))) {
    return;
  }
  const machine::Allocation* allocation = use.warp->allocation;
  const bool lasts = allocation != nullptr && allocation->kind != MemoryKind::Heap;
  known = {.write = write,
           .use = use,
           .sighting = sighting,
           .address = use.address,
           .kin = use.kin,
           .allocation = lasts ? allocation : nullptr,
           .read_old_value = is_old,
           .mistake = describe_.warning(FindingKind::MissingFence, write, use, MissingFence{})};
  known.mistake.count = count;
}

std::vector<Suspect> HandOffs::take_suspects(Kinship& kinship) {
  std::erase_if(suspects_, [&](const Suspect& each) {
    // Only the last ticket says that all the others have been drawn.
    const Sighting& sighting = each.sighting;
    return kinship.are_kin(each.kin, sighting.kin) ||
           (plan_.facts(sighting.read.pc).draws_ticket && sighting.writes != sighting.flag->writes);
  });
  return std::move(suspects_);
}

void add_hand_off(Mistake& mistake, MissingFence details) {
  for (const HandOffStep* step : unfenced_steps(details)) {
    mistake.places.push_back({.location = step->location,
                              .access = step->access,
                              .thread = step->thread,
                              .function = mistake.kernel});
  }
  if (details.read_old_value) mistake.severity = Severity::Error;
  mistake.details = std::move(details);
}

}  // namespace warpbox::check
