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

}  // namespace warpbox::check
