// What the search can do in one state, and how little of that it needs to try.
//
// This is partial-order reduction by stubborn sets (Valmari, 1989). A request that no other thread
// could notice is served at once. Otherwise one thread is picked, then every thread that could
// interfere with it or that it waits for, and so on; only these threads' moves are tried. Whatever
// the rest do can wait, as it comes to the same afterwards.
#pragma once

#include "plain/search/conflicts.h"

namespace warpbox::plain {

struct Move {
  static constexpr std::uint8_t kRun = 0xff;

  ThreadIndex thread = 0;
  std::uint32_t age = 0;
  std::uint8_t place = kRun;  ///< Of the request to serve.

  bool operator==(const Move&) const = default;
};

enum class Model : std::uint8_t {
  Interleaving,  ///< Sequential consistency: a thread waits for each request, and no load is stale.
  Weak,
};

class MoveFinder {
 public:
  MoveFinder(State& state, Conflicts& conflicts, Model model)
      : state_(state), conflicts_(conflicts), model_(model) {}

  bool may_run(ThreadIndex index) const;
  /// The place of a request of this thread that may be served, and that needs no choice.
  std::optional<std::size_t> find_unnoticed(ThreadIndex index);
  std::vector<Move> moves_of(std::span<const ThreadIndex> threads);
  /// Some of the live threads: enough to stand for all. It starts from the first that has a move.
  std::vector<ThreadIndex> stubborn_set(std::span<const ThreadIndex> live);

 private:
  bool for_each_rival(ThreadIndex index, std::size_t place,
                      const std::function<bool(Threads)>& visit);

  State& state_;
  Conflicts& conflicts_;
  Model model_;
};

}  // namespace warpbox::plain
