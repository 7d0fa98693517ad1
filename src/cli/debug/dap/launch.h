// What a `launch` request asks for.
#pragma once

#include "cli/debug/dap/framing.h"
#include "cli/programs/program_arguments.h"

namespace warpbox::cli::dap {

struct Launch {
  ProgramArguments program;
  std::string folder;  ///< The other paths start from here. Empty for where we were started.
  std::string input;   ///< The file that is the program's standard input.
  bool stops_on_entry = false, never_stops = false;
};

/// Throws Error, or an error of Boost.Program_options.
Launch read_launch(const Json& arguments);

}  // namespace warpbox::cli::dap
