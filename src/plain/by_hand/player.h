// Plays the entries of an order, and then lets the launch finish.
#pragma once

#include "plain/by_hand/order.h"
#include "plain/fingerprint.h"

namespace warpbox::plain {

class Player {
 public:
  /// Caches keep only the old values that `order` could ask for. `should_stop` is asked often.
  Player(State& state, const Fingerprints& fingerprints, const Order& order,
         std::function<bool()> should_stop);

  /// Runs the thread up to the request that the entry means, and returns its place in flight.
  /// Where it waits for threads of its block, they run as far as they must. Nothing if there is no
  /// such request, or if it may not be served.
  std::optional<std::size_t> reach(const Entry& entry);
  /// False if the launch hangs.
  bool finish();

 private:
  bool waits_for_others(ThreadIndex index) const;
  void run_ahead(Threads threads);
  bool let_mates_help(const Entry& entry);

  State& state_;
  const Fingerprints& fingerprints_;
  bool ends_stale_;
  std::function<bool()> should_stop_;
};

}  // namespace warpbox::plain
