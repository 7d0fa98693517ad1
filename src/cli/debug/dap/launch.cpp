#include "cli/debug/dap/launch.h"

#include "cli/debug/dap/arguments.h"
#include "cli/programs/run.h"

namespace warpbox::cli::dap {

Launch read_launch(const Json& arguments) {
  const std::string file = text_in(arguments, "program");
  if (file.empty()) throw UsageError("`program` must name a .cu file");
  if (!compile::language_of(file)) {
    throw UsageError("`program` must name a .cu file, which warpbox compiles, not `" + file + "`");
  }
  Arguments words = {file.starts_with('-') ? "./" + file : file};
  base::append(words, words_in(arguments, "options"));
  if (base::contains(words, "--help") || base::contains(words, "-h")) {
    throw UsageError("`options` takes those that `warpbox check --help` lists in a terminal");
  }
  const std::string input = text_in(arguments, "stdin");
  Launch launch{.program = parse_program_arguments(words, "", run_options()).value(),
                .folder = text_in(arguments, "cwd"),
                .input = input.empty() ? "/dev/null" : input,
                .never_stops = flag_in(arguments, "noDebug")};
  launch.stops_on_entry = flag_in(arguments, "stopOnEntry") && !launch.never_stops;
  base::append(launch.program.for_program, words_in(arguments, "args"));
  return launch;
}

}  // namespace warpbox::cli::dap
