#include "plain/observers.h"

#include <cstring>

namespace warpbox::plain {
namespace {

using machine::Access;
using machine::Observer;

Access event_of(const State& state, ThreadIndex index, const InFlight& access) {
  const machine::Position at = state.position(index, state.pc_of(access));
  return {.who = at.who,
          .cycle = state.totals.instructions,
          .instruction = access.instruction,
          .allocation = access.target.allocation,
          .pc = at.pc,
          .shared_variable = access.target.shared_variable,
          .lanes = 1U << at.lane,
          .bytes = access.instruction->bytes(),
          .was_held = access.announced,
          .first = access.target.offset};
}

bool is_strong(const InFlight& access) { return access.instruction->order != ptx::Order::Weak; }

// A plain store has only one event, so that one comes now.
void announce(State& state, ThreadIndex index, InFlight& access) {
  if (access.announced) return;
  if (is_strong(access)) {
    const Access event = event_of(state, index, access);
    for (Observer* observer : state.observers) observer->access_held(event);
  } else {
    const std::uint64_t mask = ~std::uint64_t{0} >> (64 - 8 * access.instruction->size);
    tell_access(state, index, access,
                {.value = access.operands[1].bits & mask, .data = data_to_write(access, nullptr)},
                0);
  }
  access.announced = true;
}

}  // namespace

void tell_launch_started(const State& state) {
  for (Observer* observer : state.observers) {
    observer->launch_started(state.launch());
    for (std::uint32_t block = 0; block < state.block_count(); ++block) {
      observer->block_started(state.position(state.threads_of_block(block).first, 0).who, 0);
    }
  }
}

void tell_block_finished(const State& state, ThreadIndex index) {
  for (Observer* observer : state.observers) {
    observer->block_finished(state.position(state.block_mates(index).first, 0).who,
                             state.totals.instructions);
  }
}

void tell_access(const State& state, ThreadIndex index, const InFlight& access,
                 const Served& served, unsigned age) {
  if (state.observers.empty() || (access.announced && !is_strong(access))) return;
  Access event = event_of(state, index, access);
  std::array<std::uint64_t, 4 * kWarpSize> values{};
  const unsigned lane = std::countr_zero(event.lanes);
  values[lane] = access.instruction->op == Op::Atomic ? served.before : served.value;
  if (access.instruction->op == Op::Atomic) values[kWarpSize + lane] = served.value;
  const std::size_t size = access.instruction->size;
  for (unsigned element = 1; element < access.instruction->vector; ++element) {
    std::memcpy(&values[element * kWarpSize + lane], &served.data[element * size], size);
  }
  event.values = values.data();
  event.from_l1 = event.stale = age != 0 ? event.lanes : 0;
  for (Observer* observer : state.observers) observer->access(event);
}

void tell_answer(const State& state, ThreadIndex index, const ptx::Instruction& instruction,
                 std::uint64_t value) {
  for (Observer* observer : state.observers) {
    const machine::Position at = state.position(index, 0);
    std::array<std::uint64_t, kWarpSize> values{};
    values[at.lane] = value;
    observer->answered({.who = at.who,
                        .cycle = state.totals.instructions,
                        .instruction = &instruction,
                        .lanes = 1U << at.lane,
                        .values = values.data()});
  }
}

void tell_fence(const State& state, ThreadIndex index, ptx::Scope scope) {
  for (Observer* observer : state.observers) {
    const machine::Position at = state.position(index, 0);
    observer->fence(at.who, 1U << at.lane, scope);
  }
}

void tell_barrier(const State& state, std::uint32_t block) {
  for (Observer* observer : state.observers) {
    observer->barrier(state.position(state.threads_of_block(block).first, 0).who);
  }
}

void tell_warp_sync(const State& state, ThreadIndex first, LaneMask lanes) {
  for (Observer* observer : state.observers) {
    observer->warp_sync(state.position(first, 0).who, lanes);
  }
}

void announce_in_flight(State& state, ThreadIndex index) {
  if (state.observers.empty()) return;
  for (InFlight& write : state.edit_thread(index).in_flight) announce(state, index, write);
}

void announce_overtaken(State& state, ThreadIndex index, std::size_t place) {
  if (state.observers.empty()) return;
  const std::span<InFlight> in_flight = state.edit_thread(index).in_flight;
  for (InFlight& earlier : in_flight.first(place)) {
    // Only a release makes the place of a plain store matter.
    if (earlier.target.is_common() &&
        (is_strong(earlier) || in_flight[place].instruction->releases())) {
      announce(state, index, earlier);
    }
  }
}

}  // namespace warpbox::plain
