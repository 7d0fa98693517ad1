#include "plain/search/moves.h"

#include <algorithm>
#include <set>

#include "plain/execute.h"
#include "plain/ordering.h"
#include "plain/serve.h"

namespace warpbox::plain {
namespace {

// Whether it takes an old value from its block's cache, or leaves fewer there for the others.
bool touches_cache(const State& state, ThreadIndex index, const InFlight& request) {
  const Cache& cache = state.block(state.block_of(index)).cache;
  if (cache.empty()) return false;
  return request.instruction->acquires() || count_old_values(cache, request.target) != 0;
}

}  // namespace

bool MoveFinder::may_run(ThreadIndex index) const {
  const Thread& thread = state_.thread(index);
  return can_run(thread) && (model_ == Model::Weak || thread.in_flight.empty());
}

// The threads whose moves may come to something else once this request is served.
bool MoveFinder::for_each_rival(ThreadIndex index, std::size_t place,
                                const std::function<bool(Threads)>& visit) {
  const Thread& thread = state_.thread(index);
  const InFlight& request = thread.in_flight[place];
  const Use use = use_of(state_, index, request);
  conflicts_.learn(state_, request, use);
  if (is_trap(request)) return visit(state_.all_threads());
  if (request.instruction->op == Op::Special) return visit(state_.warp_mates(index));
  if ((passes_block_fence(thread, place) || touches_cache(state_, index, request)) &&
      !visit(state_.block_mates(index))) {
    return false;
  }
  // A fence forgets an old value only if the write has come first.
  if (model_ == Model::Weak && state_.launch().has_fences && request.instruction->op != Op::Load) {
    for (const auto& [block, bytes] : conflicts_.caching_blocks(use.granule)) {
      if ((bytes & use.bytes) == 0 || block == state_.block_of(index)) continue;
      if (state_.block(block).live != 0 && !visit(state_.threads_of_block(block))) return false;
    }
  }
  return conflicts_.for_each_rival(
      state_, use, [&](ThreadIndex rival) { return visit({.first = rival, .end = rival + 1}); });
}

std::optional<std::size_t> MoveFinder::find_unnoticed(ThreadIndex index) {
  for (std::size_t place = 0; place < state_.thread(index).in_flight.size(); ++place) {
    ++state_.work;
    if (can_serve(state_, index, place) &&
        for_each_rival(index, place, [](Threads) { return false; })) {
      return place;
    }
  }
  return std::nullopt;
}

std::vector<Move> MoveFinder::moves_of(std::span<const ThreadIndex> threads) {
  std::vector<Move> moves;
  for (const ThreadIndex index : threads) {
    const std::vector<InFlight>& in_flight = state_.thread(index).in_flight;
    for (std::size_t place = 0; place < in_flight.size(); ++place) {
      if (!can_serve(state_, index, place)) continue;
      conflicts_.learn(state_, in_flight[place], use_of(state_, index, in_flight[place]));
      for (unsigned age = 0; age <= old_values_for(state_, index, in_flight[place]); ++age) {
        moves.push_back({.thread = index, .age = age, .place = static_cast<std::uint8_t>(place)});
      }
    }
    if (may_run(index)) moves.push_back({.thread = index});
  }
  state_.work += 2 * (threads.size() + moves.size());
  return moves;
}

std::vector<ThreadIndex> MoveFinder::stubborn_set(std::span<const ThreadIndex> live) {
  const auto seed = std::ranges::find_if(live, [&](ThreadIndex index) {
    return !moves_of({&index, 1}).empty();
  });
  if (seed == live.end()) return {};
  std::vector<ThreadIndex> members;
  std::vector<bool> is_member(state_.all_threads().end);
  std::set<std::pair<ThreadIndex, ThreadIndex>> groups_added;
  const std::function<bool(Threads)> add = [&](Threads group) {
    if (group.end - group.first > 1 && !groups_added.emplace(group.first, group.end).second)
      return true;
    state_.work += group.end - group.first;
    for (ThreadIndex index = group.first; index != group.end; ++index) {
      if (is_member[index] || !state_.thread(index).is_live()) continue;
      is_member[index] = true;
      members.push_back(index);
    }
    return members.size() < live.size();
  };

  add({.first = *seed, .end = *seed + 1});
  for (std::size_t next = 0; next < members.size() && members.size() < live.size(); ++next) {
    const ThreadIndex index = members[next];
    const Thread& thread = state_.thread(index);
    if (thread.wait == Wait::Barrier) add(state_.block_mates(index));
    if (thread.wait == Wait::WarpSync) add(state_.warp_mates(index));
    for (std::size_t place = 0; place < thread.in_flight.size(); ++place) {
      if (can_serve(state_, index, place)) {
        for_each_rival(index, place, add);
      } else if (waits_for_mate(state_, index, thread.in_flight[place])) {
        add(state_.block_mates(index));
      }
    }
  }
  return members;
}

}  // namespace warpbox::plain
