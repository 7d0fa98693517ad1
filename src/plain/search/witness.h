// From the search's way to an end, which has every request in it, to a short order and story.
#pragma once

#include <warpbox/ends.h>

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

struct End {
  std::uint64_t fingerprint = 0;
  bool hangs = false;
  bool stale = false;  ///< It hangs only while plain loads get old values.
};

struct Witness {
  std::vector<PathStep> path;
  End end;
  std::uint64_t instructions = 0;
};

/// For the request at this place, just before it is served.
PathStep path_step(const State& state, ThreadIndex index, std::size_t place, unsigned age);

/// Its order and its story. `state` must be at the start of the launch, and is left so.
LaunchEnd retell(State& state, const Fingerprints& fingerprints, const Conflicts& conflicts,
                 const Witness& witness);

}  // namespace warpbox::plain
