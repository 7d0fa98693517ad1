// Guesses from a kernel's code how its author meant to synchronise, so that help can fit.
#pragma once

#include "machine/events.h"

namespace warpbox::check {

struct Habits {
  bool barrier = false, block_fence = false, device_fence = false;
  bool polls = false;  ///< A strong read decides what a thread does next.
  bool waits = false;  ///< And that read is part of a lock, or of a loop that does nothing else.
  bool waits_in_block = false;  ///< It may be on shared memory.
};

Habits habits_of(const machine::Launch& launch);

/// Whether this read, an element of `program.code`, is in a loop that only waits.
bool is_in_idle_loop(const ptx::Program& program, const ptx::Instruction& read);

}  // namespace warpbox::check
