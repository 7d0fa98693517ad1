// Every way in which one launch can end: what Gpu::find_ends returns. See docs/exploring.md.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace warpbox {

struct SearchOptions {
  /// A step is about the work of one thread's instruction. The same search takes the same steps.
  std::uint64_t max_steps = 400'000'000;
  std::uint64_t max_ends = 2'000;
  /// Called now and then with the steps so far. Returning false ends the search.
  std::function<bool(std::uint64_t steps)> on_progress;
};

/// Why a launch may have more ends than were found.
enum class SearchGap {
  None,
  Steps,
  Ends,
  Memory,       ///< The search's own.
  LaunchSize,   ///< It is too large for the plain machine.
  Heap,         ///< The kernel calls malloc or free.
  WhereOrWhen,  ///< It reads the clock, or the number of its SM.
  ActiveMask,   ///< Which lanes are together there is not varied in every way.
  Interrupted,
};

struct LaunchEnd {
  /// For LaunchConfig::order. Empty where any schedule will do, or none is known.
  std::string order;
  /// No interleaving gives it: an access has to overtake another, or a load has to be stale.
  bool reordered = false;
  std::vector<std::string> story;  ///< The steps of the order that conflict with others, in words.
};

struct LaunchEnds {
  /// They differ in memory, in what the kernel printed, or in how it failed. There is at least one.
  std::vector<LaunchEnd> ends;
  SearchGap gap = SearchGap::None;
  std::uint64_t states = 0, steps = 0;
};

}  // namespace warpbox
