// When each instruction can issue, worked out once for the whole program.
//
// Arithmetic takes a fixed time, so, like NVIDIA's assembler, we count its stalls ahead of time and
// note them beside each instruction. Memory takes a time that nobody can know in advance. A
// scoreboard tracks the registers that loads have yet to fill, and a warp stalls only when it
// touches one of those.
#pragma once

#include <warpbox/profile.h>

#include <vector>

#include "ptx/program.h"

namespace warpbox::machine {

/// A set of scoreboard entries. Several registers may share an entry, which only adds waits.
using Scoreboard = std::uint64_t;
inline constexpr unsigned kScoreboardEntries = 64;
/// Every instruction waits for this entry, so a fence or a printf holds up what follows it.
inline constexpr Scoreboard kHoldEntry = Scoreboard{1} << (kScoreboardEntries - 1);

struct Step {
  ptx::Handler handler = nullptr;  ///< Null unless it is plain, unguarded arithmetic.
  Scoreboard touches = 0;          ///< What it waits for.
  Scoreboard fills = 0;            ///< Its destinations.
  std::uint16_t cycles = 0;        ///< Its stall for earlier arithmetic, plus `busy`.
  std::uint16_t busy = 0;          ///< Cycles for which it occupies its scheduler.
  std::uint16_t dual = 0;          ///< 1 if it issues together with the instruction before it.
  bool polls = false;              ///< A strong read that may be waiting for another thread.
};

/// One step for each instruction of the program.
std::vector<Step> plan_issue(const ptx::Program& program, const Profile& profile);

}  // namespace warpbox::machine
