// `load_program` with its choices laid open, so that tests can compare them.
#pragma once

#include "ptx/alu/handlers.h"
#include "ptx/program.h"

namespace warpbox::ptx {

/// No option changes what a program computes.
struct LoadOptions {
  bool simplify = true;
  HandlerSet handlers = best_handler_set();
  /// Set to load the debugger's twin of this program. Both then have the same pointers to their
  /// functions and their shared variables.
  const Program* original = nullptr;
};

Program load_program(const std::vector<std::string>& units, const LoadOptions& options);

}  // namespace warpbox::ptx
