// The memory model: which requests may be served now.
//
// A request may overtake an earlier one of its thread, unless
//
//   - they overlap, or may: the earlier one's address is not known yet;
//   - it needs the earlier one's value, or a branch between them does;
//   - it is a release, or the earlier one is an acquire;
//   - a fence or a barrier lies between them.
//
// A barrier, or a fence or release of block scope, orders only for the threads of that block. So a
// write to global memory can stay in flight past one, and other blocks see it late. Its own block
// must not. It gets a rank, and from then on the block's accesses to those bytes wait for it, as do
// the block's device-wide fences and releases. That last rule makes order cumulative (PTX 8.9.5).
//
// A write reaches all other blocks at once. Only a plain load can miss it: see cache.h.
#pragma once

#include "plain/state.h"

namespace warpbox::plain {

/// Whether the instruction at this place in the thread's `in_flight` is a request that may be
/// served.
bool can_serve(const State& state, ThreadIndex index, std::size_t place);
inline bool can_serve_oldest(const State& state, ThreadIndex index) {
  return !state.thread(index).in_flight.empty() && can_serve(state, index, 0);
}
/// Whether it waits for a write of another thread.
bool waits_for_mate(const State& state, ThreadIndex index, const InFlight& request);

/// Whether serving it would take it past a write that it must follow in the eyes of its block.
bool passes_block_fence(const Thread& thread, std::size_t place);
/// Ranks those writes.
void rank_passed_writes(State& state, ThreadIndex index, std::size_t place);
/// At a barrier: gives one rank to all that the block has in flight.
void rank_all_writes(State& state, std::uint32_t block);

/// Whether the thread must wait for something in flight before it executes anything.
bool is_held_up(const Thread& thread);
/// Whether all that it has in flight may stay so past a barrier or a block's fence.
bool has_only_posted_writes(const Thread& thread);

}  // namespace warpbox::plain
