// A whole launch on the plain machine, with --order for its scheduler.
#pragma once

#include "plain/state.h"

namespace warpbox::plain {

struct OrderedRun {
  std::vector<machine::Observer*> observers;
  std::uint64_t max_instructions = kDefaultMaxInstructions;
  std::function<bool(const Progress&)> on_progress;  ///< May be empty.
};

/// Why the launch cannot follow its `config.order`, or an empty string. Throws UsageError for text
/// that is no order.
std::string order_problem(const machine::Launch& launch);

/// The launch must have no such problem, and a block slot for every block.
machine::RunResult run_in_order(const Setup& setup, const OrderedRun& options);

}  // namespace warpbox::plain
