#include "check/race/owned_bytes.h"

#include <algorithm>

namespace warpbox::check {

LaneMask OwnedBytes::record(const Access& access, const Launch& launch, const HappensBefore& order,
                            std::span<const ShadowEntry> words) {
  const auto is_this_site = [&](const Site& site) {
    return are_copies(launch.program->code[site.pc], *access.instruction);
  };
  const std::size_t site = std::ranges::find_if(sites_, is_this_site) - sites_.begin();
  if (site == kMostSites) return access.lanes;
  if (site == sites_.size()) sites_.emplace_back();
  sites_[site] = {.pc = access.pc, .writes = access.writes()};
  if (words_.size() < words.size()) words_.resize(words.size());
  const std::uint32_t first_lane = access.who.warp * kWarpSize;
  first_ = {.thread = order.stamp(access.who, 0).thread - first_lane,
            .tick = order.barrier_tick(access.who)};

  LaneMask left = 0;
  for (const unsigned lane : EachLane{access.lanes}) {
    const std::uint64_t offset = access.offset(lane), index = offset / kWordBytes;
    Word& word = words_[index];
    if (word.era != era_ && words[index].stamp.tick < first_.tick) {
      word = {.era = era_, .size = access.bytes};
    }
    Byte& byte = word.bytes[offset % kWordBytes];
    const std::uint32_t me = first_lane + lane;
    if (word.era != era_ || word.size != access.bytes || (byte.sites != 0 && byte.owner != me)) {
      left |= 1U << lane;
    } else {
      byte = {.owner = me, .sites = byte.sites | 1U << site};
    }
  }
  return left;
}

void OwnedBytes::make_entries(Word& owned, ShadowEntry& word, Shadow& shadow) const {
  for (unsigned at = 0; at < kWordBytes; ++at) {
    const Byte byte = owned.bytes[at];
    const Stamp stamp{.thread = first_.thread + byte.owner, .tick = first_.tick};
    for (const unsigned site : EachLane{byte.sites}) {
      shadow.add(word, stamp, sites_[site].pc, ((1U << owned.size) - 1) << at, sites_[site].writes);
    }
  }
  owned.era = 0;
}

}  // namespace warpbox::check
