// From the search's way to an end, which has every request in it, to a short order that replays it.
#pragma once

#include "plain/by_hand/order.h"
#include "plain/fingerprint.h"
#include "plain/search/conflicts.h"

namespace warpbox::plain {

/// One request that the search has served.
struct PathStep {
  Use use;
  std::uint64_t number = 0;  ///< InFlight::number
  Entry entry;               ///< With its `overtakes` given.
  bool block_had_ranks = false;
};

struct Witness {
  std::vector<PathStep> path;
  std::optional<std::uint64_t> end;  ///< Its fingerprint; nothing for a hang.
  bool ends_stale = false;
  std::uint64_t instructions = 0;
};

/// For the request at this place, just before it is served.
PathStep path_step(const State& state, ThreadIndex index, std::size_t place, unsigned age);

/// `state` must be at the start of the launch, and is left so.
Order shortest_order(State& state, const Fingerprints& fingerprints, const Conflicts& conflicts,
                     const Witness& witness);

}  // namespace warpbox::plain
