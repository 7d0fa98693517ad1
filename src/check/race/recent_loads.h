// Tells whether a store is the end of a read-modify-write, such as `v[i] += 5`.
//
// The decoder knows which loads a stored value is computed from. Whether one of them read the very
// address that is now written is only known while running, so each warp's latest are kept.
#pragma once

#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "machine/events.h"

namespace warpbox::check {

/// Never zero. Addresses in shared memory carry their block.
inline std::uint64_t cell_address(const machine::Access& access, unsigned lane) {
  if (access.allocation != nullptr) return access.allocation->base + access.offset(lane);
  return std::uint64_t{1} << 63 | access.who.block << 20 | access.offset(lane);
}

/// Matches a held access with its second event. No warp holds two accesses to one byte.
using HeldKey = std::pair<std::uint32_t, std::uint64_t>;
inline HeldKey held_key(const machine::Access& access) {
  return {access.who.block_slot << 8 | access.who.warp,
          cell_address(access, std::countr_zero(access.lanes))};
}

/// A `Note` is whatever the caller wants to keep about each lane's load.
template <class Note>
class RecentLoads {
 public:
  /// What one load instruction last did in each lane of one warp.
  struct Load {
    std::uint64_t block = 0;
    std::array<std::uint64_t, machine::kWarpSize> addresses{};
    std::array<Note, machine::kWarpSize> notes{};
  };

  Load& remember(const machine::Access& load) {
    Load& recent = loads_[key(load.who, load.pc)];
    if (std::exchange(recent.block, load.who.block) != load.who.block) recent.addresses = {};
    const machine::Access copy = load;  // Stays in the host's registers while addresses are stored.
    for (const unsigned lane : machine::EachLane{copy.lanes}) {
      recent.addresses[lane] = cell_address(copy, lane);
    }
    return recent;
  }

  /// For a store that is held back: by the time it is served, its loads may have run again.
  void hold(const machine::Access& store, const std::vector<std::uint32_t>& loads) {
    if (loads.empty()) return;
    std::vector<std::pair<unsigned, Note>> updates;
    for_each_update(store, loads,
                    [&](unsigned lane, const Note& note) { updates.emplace_back(lane, note); });
    held_[held_key(store)] = std::move(updates);
  }

  /// Calls `visit(lane, note)` for each lane of the store that read its address in one of `loads`,
  /// highest lane first, as stores take effect. Returns those lanes.
  template <class Visit>
  machine::LaneMask for_each_update(const machine::Access& store,
                                    const std::vector<std::uint32_t>& loads, Visit visit) {
    machine::LaneMask updates = 0;
    if (store.was_held && !loads.empty()) {
      if (const auto held = held_.extract(held_key(store))) {
        for (const auto& [lane, note] : held.mapped()) {
          updates |= 1U << lane;
          visit(lane, note);
        }
        return updates;
      }
    }
    for (const std::uint32_t pc : loads) {
      const auto found = loads_.find(key(store.who, pc));
      if (found == loads_.end() || found->second.block != store.who.block) continue;
      for (unsigned lane = machine::kWarpSize; lane-- > 0;) {
        if (((store.lanes & ~updates) >> lane & 1) == 0) continue;
        if (found->second.addresses[lane] != cell_address(store, lane)) continue;
        updates |= 1U << lane;
        visit(lane, found->second.notes[lane]);
      }
    }
    return updates;
  }

  void clear() {
    loads_.clear();
    held_.clear();
  }

 private:
  static std::uint64_t key(const machine::WarpId& who, std::uint32_t pc) {
    return std::uint64_t{pc} << 32 | who.block_slot << 8 | who.warp;
  }

  std::unordered_map<std::uint64_t, Load> loads_;
  std::map<HeldKey, std::vector<std::pair<unsigned, Note>>> held_;  ///< Lanes that update.
};

}  // namespace warpbox::check
