// The steps of `warpbox run` and `warpbox check`, which `warpbox debug` takes too.
#pragma once

#include "cli/programs/program_arguments.h"
#include "gpu/settings.h"

namespace warpbox::cli {

boost::program_options::options_description run_options();

/// With `check`, every checker is on. Throws UsageError.
Settings run_settings(const ProgramArguments& program, bool check);

/// A script must not find an earlier run's report, or none, because this one did not compile.
void write_failure_reports(const Settings& settings, const std::string& file,
                           const std::string& messages);

/// Replaces this process with the program. Throws UsageError.
[[noreturn]] void become(const std::string& executable, const ProgramArguments& program,
                         const Settings& settings);

}  // namespace warpbox::cli
