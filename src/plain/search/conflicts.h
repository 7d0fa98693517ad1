// Which threads' requests conflict, and so make a choice for the search.
//
// What a thread will access cannot be known before it runs. So this table grows with all that any
// explored run has done, and the search is repeated until it has learnt of no new conflict.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "plain/state.h"

namespace warpbox::plain {

/// One thread's use of some bytes of a granule. Printing and trapping write one of their own.
struct Use {
  std::uint64_t granule = 0;
  /// Two uses with the same effect can swap places unnoticed, unless that is kAnyWrite.
  std::uint64_t effect = 0;
  ThreadIndex thread = 0;
  std::uint32_t pc = 0;
  ByteMask bytes = 0;  ///< None for the other calls.
  Phase phase;
};

Use use_of(const State& state, ThreadIndex index, const InFlight& request);
/// Whether it ends the launch.
bool is_trap(const InFlight& request);

class Conflicts {
 public:
  explicit Conflicts(const machine::Launch& launch);

  void learn(State& state, const InFlight& request, const Use& use);
  /// For a service that has just been served: the strings that it has read.
  void learn_printed(State& state, const Use& use);
  /// Whether a new conflict has turned up since this was last asked.
  bool take_news() { return std::exchange(has_news_, false); }
  bool empty() const { return !has_any_; }

  std::span<const CachingBlock> caching_blocks(std::uint64_t granule) const;
  /// Whether any thread conflicts with it in any run.
  bool is_contested(State& state, const Use& use) const;
  /// Calls `visit` for each thread that may yet conflict with it, until that returns false.
  /// Returns whether it got to the end.
  bool for_each_rival(State& state, const Use& use,
                      const std::function<bool(ThreadIndex)>& visit) const;

 private:
  struct GranuleUses {
    std::vector<Use> uses;
    std::vector<CachingBlock> caching;
    bool has_several_effects = false;
  };

  bool add(State& state, const Use& use, bool is_cached);
  void add_side_use(State& state, const Use& use, Use side);
  /// Calls `visit` for each use that conflicts with this one, or with a side use of its
  /// instruction.
  bool for_each_conflict(State& state, const Use& use,
                         const std::function<bool(const Use&)>& visit) const;
  bool for_each_direct_conflict(State& state, const Use& use,
                                const std::function<bool(const Use&)>& visit) const;
  bool lies_ahead(const State& state, const Use& use) const;

  std::unordered_map<std::uint64_t, GranuleUses> granules_;
  std::unordered_set<std::uint64_t> learnt_;
  /// What a thread's instruction uses beside its own granule, by thread and instruction.
  std::unordered_multimap<std::uint64_t, Use> side_uses_;
  const ptx::Function& kernel_;
  std::vector<std::uint32_t> lowest_reachable_;  ///< By instruction of the kernel's own function.
  bool has_news_ = false, has_any_ = false;
};

}  // namespace warpbox::plain
