// Where a command may put a report.
#pragma once

#include <fmt/core.h>

#include "compile/files.h"
#include "compile/strings.h"
#include "report/report.h"

namespace warpbox::cli {

/// Throws UsageError unless the file can be written. Whoever takes `--json` for a switch and types
/// `warpbox grade 4 --json exercise.cu` must not lose their work.
inline void check_report_path(const std::string& option, const std::string& path) {
  if (compile::is_one_of(compile::extension_of(path), ".cu .cuh .cpp .cc .c .h .hpp .supp .toml")) {
    throw UsageError(
        fmt::format("--{} cannot write `{}`: that is the name of a source file", option, path));
  }
  report::check_writable(path);
}

}  // namespace warpbox::cli
