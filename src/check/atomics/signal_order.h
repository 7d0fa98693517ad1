// The order that a program's flags would give it if they needed no fences.
//
// This is happens_before.h with the fences taken for granted: a write to a flag releases all that
// its thread has done, and a read of it acquires that for the accesses which depend on the read.
// Two accesses that only this order covers were meant to be ordered, and are not.
#pragma once

#include <memory>

#include "check/atomics/atomics_plan.h"
#include "check/atomics/strong_access.h"

namespace warpbox::check {

/// A store to a word and the atomics that have followed it: a release sequence.
struct Flag {
  Knowledge released;
  std::uint64_t writes = 0;
  std::uint32_t first_block = 0;
  bool has_other_blocks = false;
};

/// What one instruction's latest read of a flag has told a thread.
struct Sighting {
  Trace read;
  std::uint32_t kin = 0;   ///< See Kinship.
  std::uint32_t tick = 0;  ///< From when on it is known.
  Knowledge known;
  std::shared_ptr<const Flag> flag;
  std::uint64_t writes = 0;  ///< The flag's, this access included.
};

class SignalOrder {
 public:
  SignalOrder(const Launch& launch, const HappensBefore& order, const AtomicsPlan& plan);

  void start_block(const WarpId& block) { blocks_[block.block_slot] = {}; }
  void barrier(const WarpId& block);
  void warp_sync(const WarpId& who, LaneMask lanes);
  /// `flag` belongs to the access's word.
  void access(const StrongAccess& access, std::shared_ptr<Flag>& flag);

  /// Calls `visit(sighting)` for each by which this access's thread had heard of the earlier one.
  template <class Visit>
  void for_each_covering(Stamp earlier, const StrongAccess& later, Visit visit) const {
    for_each_sighting(later, [&](const Sighting& sighting) {
      if (sighting.known.covers(earlier)) visit(sighting);
    });
  }
  /// Whether the access comes after the earlier one, or would with fences.
  bool is_meant_to_follow(Stamp earlier, const StrongAccess& later) const;

 private:
  using Sightings = std::vector<Sighting>;  ///< One for each instruction.
  struct ThreadSignals {
    Sightings sightings;
    Progress met;  ///< The lanes of its last __syncwarp.
  };
  struct BlockSignals {
    Sightings sightings;  ///< From before the last barrier.
    std::vector<std::vector<ThreadSignals>> warps;
  };

  template <class Visit>
  void for_each_sighting(const StrongAccess& access, Visit visit) const {
    const auto visit_all = [&](const Sightings& sightings) {
      for (const Sighting& each : sightings) {
        if (each.tick <= access.stamp.tick) visit(each);
      }
    };
    const BlockSignals& block = blocks_[access.who().block_slot];
    visit_all(block.sightings);
    if (access.who().warp < block.warps.size() && !block.warps[access.who().warp].empty()) {
      visit_all(block.warps[access.who().warp][access.lane].sightings);
    }
  }
  ThreadSignals& thread(const WarpId& who, unsigned lane);
  void release(const StrongAccess& write, Flag& flag);
  void acquire(const StrongAccess& read, const std::shared_ptr<Flag>& flag);

  const HappensBefore& order_;
  const AtomicsPlan& plan_;
  std::vector<BlockSignals> blocks_;  ///< By block slot.
};

}  // namespace warpbox::check
