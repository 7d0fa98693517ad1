#include "plain/by_hand/turns.h"

#include "plain/execute.h"
#include "plain/ordering.h"
#include "plain/serve.h"

namespace warpbox::plain {
namespace {

constexpr unsigned kLoopsPerTurn = 256;

bool polls(const State& state, const InFlight& request) {
  return request.instruction->is_access() &&
         state.program().accesses[request.instruction->target].steers_branch;
}

// Returns false to stop everything.
bool take_turn(State& state, ThreadIndex index, const Turns& turns) {
  bool polled = false;
  for (unsigned steps = 0, loops = 0; !state.has_ended() && !turns.should_stop(); ++steps) {
    if (can_serve_oldest(state, index)) {
      const InFlight& request = state.thread(index).in_flight[0];
      // Before __activemask() the other lanes get their turn, so that they can be there too.
      if (request.instruction->op == Op::Special && steps != 0) return true;
      polled = polls(state, request);
      serve(state, index, 0, turns.stale ? old_values_for(state, index, request) : 0);
    } else if (!can_run(state.thread(index)) ||
               (run(state, index) == Pause::LoopedBack && (polled || ++loops == kLoopsPerTurn))) {
      return true;
    }
  }
  return false;
}

}  // namespace

// Brent's method: the state to compare with moves on after 1, 2, 4, ... rounds.
bool take_turns(State& state, const Fingerprints& fingerprints, Turns turns) {
  std::optional<std::uint64_t> earlier;
  for (std::uint64_t round = 1; !turns.threads.empty(); ++round) {
    for (const ThreadIndex index : turns.threads) {
      ++state.work;
      if (!take_turn(state, index, turns)) return true;
    }
    const auto is_done = [&](ThreadIndex index) { return !state.thread(index).is_live(); };
    if (std::erase_if(turns.threads, is_done) != 0) {
      round = 0;
      continue;
    }
    const std::uint64_t now = fingerprints.of_state(state, turns.threads);
    if (now == earlier) return false;
    if (std::has_single_bit(round)) earlier = now;
  }
  return true;
}

}  // namespace warpbox::plain
