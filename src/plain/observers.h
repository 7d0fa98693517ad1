// The events of machine/events.h, as the plain machine sends them: for one lane at a time, and with
// a count of instructions for a cycle. So every checker works here too.
#pragma once

#include "plain/serve.h"

namespace warpbox::plain {

void tell_launch_started(const State& state);
void tell_block_finished(const State& state, ThreadIndex index);
void tell_access(const State& state, ThreadIndex index, const InFlight& access,
                 const Served& served, unsigned age);
void tell_answer(const State& state, ThreadIndex index, const ptx::Instruction& instruction,
                 std::uint64_t value);
void tell_fence(const State& state, ThreadIndex index, ptx::Scope scope);
void tell_barrier(const State& state, std::uint32_t block);
void tell_warp_sync(const State& state, ThreadIndex first, LaneMask lanes);

/// Tells of the writes that stay in flight past a barrier, a block's fence or an exit.
void announce_in_flight(State& state, ThreadIndex index);
/// Tells of the strong accesses that the request at this place is about to overtake.
void announce_overtaken(State& state, ThreadIndex index, std::size_t place);

}  // namespace warpbox::plain
