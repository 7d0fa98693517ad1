// The command line that `run`, `check` and `explore` share: FILE... [OPTIONS] [-- ARGUMENTS].
#pragma once

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/variables_map.hpp>
#include <optional>

#include "cli/commands.h"
#include "compile/driver/program.h"

namespace warpbox::cli {

struct ProgramArguments {
  Arguments files, compiler_flags, host_flags, linker_flags;
  bool relocatable = false;
  Arguments for_program;                         ///< What follows `--`.
  boost::program_options::variables_map values;  ///< The command's own options.
};

/// Nothing after `--help`, which it answers with `introduction` and the options.
std::optional<ProgramArguments> parse_program_arguments(
    const Arguments& arguments, std::string_view introduction,
    const boost::program_options::options_description& options);

/// What the program finds in argv[0].
std::string program_name(const ProgramArguments& program);

compile::Build build_for(const ProgramArguments& program);

/// Builds the program, prints the compiler's warnings, and returns the executable's path.
std::string build_executable(const ProgramArguments& program, bool thread_sanitizer);

}  // namespace warpbox::cli
