// The second kind of step: memory serves one request.
#pragma once

#include "plain/state.h"

namespace warpbox::plain {

/// What an access did to the first element that it covers.
struct Served {
  std::uint64_t before = 0;  ///< What memory held.
  std::uint64_t value = 0;   ///< What a load got, or what a write left.
  Granule data{};            ///< The same with all its elements.
};

/// What a store or an atomic leaves in place of `old`, which a store does not look at.
Granule data_to_write(const InFlight& write, const std::byte* old);

/// How many old values the request could get in place of the latest.
unsigned old_values_for(const State& state, ThreadIndex index, const InFlight& request);

/// The request is at this place in the thread's `in_flight`, and `can_serve` must allow it. A plain
/// load gets the value from `age` writes ago, which is at most `old_values_for`.
Served serve(State& state, ThreadIndex index, std::size_t place, unsigned age = 0);

/// Does all in flight that concerns no other thread and has its operands: arithmetic, finding
/// addresses, and accesses to the stack and to constants.
void finish_private_work(State& state, ThreadIndex index);

}  // namespace warpbox::plain
