// One lane's atomic or volatile access, as the checkers in this folder see it.
#pragma once

#include "check/atomics/atomic_details.h"
#include "check/mistake.h"
#include "check/race/happens_before.h"

namespace warpbox::check {

/// What is remembered of an access.
struct Trace {
  Stamp stamp;  ///< From when it was made. Memory may have served it later.
  std::uint32_t pc = 0;
  /// Counts the launch's strong events from 1, so that a replay finds it again. 0 for no access.
  std::uint32_t event = 0;
  std::uint16_t sm = 0;
};

struct StrongAccess : Trace {
  const Access* warp = nullptr;  ///< The event that it is part of.
  unsigned lane = 0;
  std::uint64_t address = 0;       ///< See `cell_address`.
  std::uint32_t barrier_tick = 0;  ///< Its block's, when it was made.
  std::uint32_t kin = 0;           ///< See Kinship.

  const WarpId& who() const { return warp->who; }
};

/// Calls `visit(lane)` in the order in which the lanes take effect. Of a store it is the lowest
/// lane's value that stays, so that one comes last.
template <class Visit>
void for_each_served_lane(const Access& access, Visit visit) {
  for (LaneMask lanes = access.lanes; lanes != 0;) {
    const unsigned lane = access.reads() ? std::countr_zero(lanes) : std::bit_width(lanes) - 1;
    lanes ^= 1U << lane;
    visit(lane);
  }
}

inline std::uint64_t value_left(const Access& access, unsigned lane) {
  return access.values[access.instruction->op == ptx::Op::Atomic ? kWarpSize + lane : lane];
}

/// Whether it tells others anything. A compare-and-swap that fails does not.
inline bool changes_word(const Access& access, unsigned lane) {
  return access.instruction->op == ptx::Op::Store ||
         value_left(access, lane) != access.values[lane];
}

/// The widest fence that a thread has run since some access of its own.
enum class Fenced : std::uint8_t { No, Block, Device };

inline Fenced fenced_by(ptx::Scope scope) {
  return scope == ptx::Scope::Block ? Fenced::Block : Fenced::Device;
}
inline bool suffices(Fenced fenced, bool same_block) {
  return fenced >= (same_block ? Fenced::Block : Fenced::Device);
}

/// Turns accesses into the plain data of a mistake.
struct Describer {
  const Launch& launch;
  const HappensBefore& order;

  Place place(const Trace& access) const;
  std::string element(const StrongAccess& access) const;
  /// How the values of these two instructions are printed.
  Story format(std::uint32_t pc, std::uint32_t other_pc) const;
  /// Without values.
  HandOffStep step(const Trace& access, const StrongAccess& on_word) const;
  /// A warning about the later access's variable.
  Mistake warning(FindingKind kind, const Trace& earlier, const StrongAccess& later,
                  Details details) const;
};

}  // namespace warpbox::check
