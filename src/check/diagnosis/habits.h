// Guesses from a kernel's code how its author meant to synchronise, so that help can fit.
#pragma once

#include <optional>

#include "check/diagnosis/data_race.h"
#include "machine/events.h"

namespace warpbox::check {

Habits habits_of(const machine::Launch& launch);

/// Whether this read, an element of `program.code`, is in a loop that only waits.
bool is_in_idle_loop(const ptx::Program& program, const ptx::Instruction& read);

/// For a store that has a check: see ptx::Check.
Cure cure_of(const ptx::Program& program, std::uint32_t store);

/// Whether some loop holds both of these instructions.
bool share_a_loop(const ptx::Program& program, std::uint32_t one, std::uint32_t other);

/// The line of a barrier that stands between two instructions, in the code and in the source.
std::optional<std::uint32_t> barrier_between(const ptx::Program& program, std::uint32_t one,
                                             std::uint32_t other);

}  // namespace warpbox::check
