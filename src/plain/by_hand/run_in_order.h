// A whole launch on the plain machine, with --order for its scheduler.
#pragma once

#include "plain/state.h"

namespace warpbox::plain {

struct OrderedRun {
  std::vector<machine::Observer*> observers;
  std::uint64_t max_instructions = kDefaultMaxInstructions;
  std::function<bool(const Progress&)> on_progress;  ///< May be empty.
  /// Gets the story once all entries have been played. May be empty.
  std::function<void(const std::vector<std::string>&)> on_played;
};

/// Why the launch cannot follow its `config.order`, or an empty string. Throws UsageError for text
/// that is no order.
std::string order_problem(const machine::Launch& launch);

inline machine::Launch with_all_blocks_resident(machine::Launch launch) {
  launch.block_slots = static_cast<std::uint32_t>(launch.config.grid.volume());
  return launch;
}

/// The launch must have no such problem, and come from `with_all_blocks_resident`.
machine::RunResult run_in_order(const Setup& setup, const OrderedRun& options);

}  // namespace warpbox::plain
