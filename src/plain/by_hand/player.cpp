#include "plain/by_hand/player.h"

#include <algorithm>
#include <set>

#include "plain/by_hand/turns.h"
#include "plain/execute.h"
#include "plain/ordering.h"
#include "plain/serve.h"

namespace warpbox::plain {
namespace {

std::vector<CachingBlock> blocks_that_look_back(const State& state, const Order& order) {
  std::set<std::uint32_t> blocks;
  for (const Entry& entry : order.entries) {
    if (entry.age != 0) blocks.insert(state.block_of(entry.thread));
  }
  std::vector<CachingBlock> caching;
  for (std::uint32_t block = 0; block < state.block_count(); ++block) {
    if (order.ends_stale || blocks.contains(block)) caching.push_back({block, kWholeGranule});
  }
  return caching;
}

std::optional<std::size_t> place_meant(const Thread& thread, const Entry& entry) {
  std::uint32_t skipped = 0;
  for (std::size_t place = 0; place < thread.in_flight.size(); ++place) {
    const InFlight& issued = thread.in_flight[place];
    if (entry.is_call ? issued.is_call()
                      : issued.target.is_common() && skipped++ == entry.overtakes.value_or(0)) {
      return place;
    }
  }
  return std::nullopt;
}

}  // namespace

Player::Player(State& state, const Fingerprints& fingerprints, const Order& order,
               std::function<bool()> should_stop)
    : state_(state),
      fingerprints_(fingerprints),
      ends_stale_(order.ends_stale),
      should_stop_(std::move(should_stop)) {
  state.caching_blocks = [blocks = blocks_that_look_back(state, order)](std::uint64_t) {
    return std::span(blocks);
  };
}

bool Player::waits_for_others(ThreadIndex index) const {
  const Thread& thread = state_.thread(index);
  if (!thread.in_flight.empty()) return waits_for_mate(state_, index, thread.in_flight[0]);
  return thread.wait == Wait::Barrier || thread.wait == Wait::WarpSync;
}

// A barrier that opens on the way lets threads go on that have had their turn.
void Player::run_ahead(Threads threads) {
  for (bool ran = true; ran;) {
    ran = false;
    for (ThreadIndex index = threads.first; index != threads.end; ++index) {
      for (; can_run(state_.thread(index)) && !should_stop_(); ran = true) run(state_, index);
    }
  }
}

// Returns whether that has got the entry's thread any further.
bool Player::let_mates_help(const Entry& entry) {
  const Thread& thread = state_.thread(entry.thread);
  const Threads mates = state_.block_mates(entry.thread);
  if (entry.overtakes) {
    const std::uint64_t executed = thread.executed;
    run_ahead(mates);
    return thread.executed != executed;
  }
  if (!waits_for_others(entry.thread)) return false;
  Turns turns{.threads = state_.live_among(
                  thread.wait == Wait::WarpSync ? state_.warp_mates(entry.thread) : mates),
              .should_stop = [&] { return !waits_for_others(entry.thread) || should_stop_(); }};
  std::erase(turns.threads, entry.thread);
  take_turns(state_, fingerprints_, std::move(turns));
  return !waits_for_others(entry.thread);
}

std::optional<std::size_t> Player::reach(const Entry& entry) {
  const Thread& thread = state_.thread(entry.thread);
  while (!state_.has_ended() && !should_stop_()) {
    const std::optional<std::size_t> place = place_meant(thread, entry);
    const bool call_is_next =
        can_serve_oldest(state_, entry.thread) && thread.in_flight[0].is_call();
    if (call_is_next && thread.in_flight[0].instruction->op == Op::Special) {
      run_ahead(state_.warp_mates(entry.thread));  // To __activemask(), if they can.
    }
    if (place && can_serve(state_, entry.thread, *place)) return place;
    if (call_is_next) {
      serve(state_, entry.thread, 0);
    } else if (!place && can_run(thread)) {
      run(state_, entry.thread);
    } else if (!let_mates_help(entry)) {
      break;
    }
  }
  return std::nullopt;
}

bool Player::finish() {
  if (!ends_stale_) state_.caching_blocks = nullptr;
  return take_turns(state_, fingerprints_,
                    {.threads = state_.live_among(state_.all_threads()),
                     .stale = ends_stale_,
                     .should_stop = should_stop_});
}

}  // namespace warpbox::plain
