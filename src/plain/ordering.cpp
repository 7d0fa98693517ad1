#include "plain/ordering.h"

#include <algorithm>

namespace warpbox::plain {
namespace {

bool follows_everything(const InFlight& request) {
  return request.is_call() ||
         (request.instruction->releases() && request.instruction->scope != ptx::Scope::Block);
}

bool may_overtake(const InFlight& request, const InFlight& earlier) {
  if (!earlier.is_request()) return true;
  if (!earlier.target.known() || earlier.target.overlaps(request.target)) return false;
  return !follows_everything(request) && (!request.instruction->releases() || earlier.is_posted());
}

bool needs_rank(const InFlight& earlier, const InFlight& request) {
  return earlier.is_posted() && earlier.rank == 0 &&
         (earlier.fenced || request.instruction->releases());
}

std::uint32_t next_rank(const State& state, std::uint32_t block) {
  std::uint32_t highest = 0;
  const Threads mates = state.threads_of_block(block);
  for (ThreadIndex mate = mates.first; mate != mates.end && state.block(block).ranked != 0;
       ++mate) {
    for (const InFlight& write : state.thread(mate).in_flight) {
      highest = std::max(highest, write.rank);
    }
  }
  return highest + 1;
}

}  // namespace

bool waits_for_mate(const State& state, ThreadIndex index, const InFlight& request) {
  if (state.block(state.block_of(index)).ranked == 0) return false;
  const Threads mates = state.block_mates(index);
  for (ThreadIndex mate = mates.first; mate != mates.end; ++mate) {
    if (mate == index) continue;
    for (const InFlight& write : state.thread(mate).in_flight) {
      const bool comes_first = write.rank != 0 && (request.rank == 0 || write.rank < request.rank);
      if (comes_first && (follows_everything(request) || write.target.overlaps(request.target))) {
        return true;
      }
    }
  }
  return false;
}

bool can_serve(const State& state, ThreadIndex index, std::size_t place) {
  const std::span<const InFlight> in_flight = state.thread(index).in_flight;
  const InFlight& request = in_flight[place];
  if (!request.has_operands() || (!request.is_call() && !request.target.is_common())) return false;
  const auto overtakes = [&](const InFlight& earlier) { return may_overtake(request, earlier); };
  return std::ranges::all_of(in_flight.first(place), overtakes) &&
         !waits_for_mate(state, index, request);
}

bool passes_block_fence(const Thread& thread, std::size_t place) {
  return std::ranges::any_of(
      std::span(thread.in_flight).first(place),
      [&](const InFlight& earlier) { return needs_rank(earlier, thread.in_flight[place]); });
}

void rank_passed_writes(State& state, ThreadIndex index, std::size_t place) {
  if (!passes_block_fence(state.thread(index), place)) return;
  const std::uint32_t block = state.block_of(index), rank = next_rank(state, block);
  std::vector<InFlight>& in_flight = state.edit_thread(index).in_flight;
  for (InFlight& earlier : std::span(in_flight).first(place)) {
    if (!needs_rank(earlier, in_flight[place])) continue;
    earlier.rank = rank;
    ++state.edit_block(block).ranked;
  }
}

void rank_all_writes(State& state, std::uint32_t block) {
  const std::uint32_t rank = next_rank(state, block);
  const Threads mates = state.threads_of_block(block);
  for (ThreadIndex mate = mates.first; mate != mates.end; ++mate) {
    if (state.thread(mate).in_flight.empty()) continue;
    for (InFlight& write : state.edit_thread(mate).in_flight) {
      if (write.rank != 0) continue;
      write.rank = rank;
      ++state.edit_block(block).ranked;
    }
  }
}

bool is_held_up(const Thread& thread) {
  if (thread.in_flight.empty()) return false;
  const InFlight& last = thread.in_flight.back();
  const auto requests =
      static_cast<std::size_t>(std::ranges::count_if(thread.in_flight, &InFlight::is_request));
  return last.is_call() || last.instruction->acquires() || requests >= kMostRequests ||
         thread.in_flight.size() >= kMostInFlight;
}

bool has_only_posted_writes(const Thread& thread) {
  return std::ranges::all_of(thread.in_flight, &InFlight::is_posted);
}

}  // namespace warpbox::plain
