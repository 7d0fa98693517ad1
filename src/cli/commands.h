// The subcommands. Each lives in its own file, and has a declaration and a row here.
//
// A command gets the arguments after its name and returns the exit status. It answers `--help`
// itself, on standard output; shell completion reads the options from that text. It may throw
// UsageError (exit 64), CompileError (65) or Boost.Program_options' errors (64): main prints them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpbox::cli {

using Arguments = std::vector<std::string>;

struct Command {
  std::string_view group, name, summary;
  int (*run)(const Arguments&);
};

// Running programs
int completion_command(const Arguments& arguments);

// The GPU

// The course

/// In the order of `warpbox --help`.
inline constexpr Command kCommands[] = {
    // Running programs

    // The GPU

    // The course

    // Setting up
    {"Setting up", "completion", "Print a completion script for bash or zsh", completion_command},
};

}  // namespace warpbox::cli
