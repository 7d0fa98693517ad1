// The first kind of step: a thread executes instructions. No other thread can tell when it does.
#pragma once

#include "plain/state.h"

namespace warpbox::plain {

enum class Pause : std::uint8_t {
  Issued,      ///< A request.
  LoopedBack,  ///< It has jumped backwards, and so might run for ever.
  Waits,       ///< Or has exited.
};

inline bool can_run(const Thread& thread) { return thread.wait == Wait::None; }

/// Runs a thread that can, up to its next pause.
Pause run(State& state, ThreadIndex index);

/// Why this instruction of the thread ends the launch: a trap, or a call that cannot be made.
machine::FaultKind fault_of_trap(const State& state, const Thread& thread,
                                 const ptx::Instruction& instruction);

}  // namespace warpbox::plain
