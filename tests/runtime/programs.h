// Builds the programs in programs/, once each, and runs their scenarios.
#pragma once

#include "support/process.h"
#include "support/sanitized.h"

namespace warpbox::testing {

struct Found {
  std::string kind, severity, message;
  std::uint64_t count = 0;
  std::vector<int> lines;

  bool names(int line) const;
};

struct Run : Outcome {
  bool has_json = false;
  std::vector<Found> findings;
};

Scratch& workshop();
/// The command that runs programs/NAME.cu, built with these flags for `warpbox cc`.
std::string built(const std::string& name, const std::string& flags = "");
/// Runs a shell command, with these options and --json in WARPBOX_OPTIONS.
Run run_with(const std::string& options, const std::string& command);
/// The same for a scenario of programs/mistakes.cu.
Run mistake(const std::string& scenario, const std::string& options = "--check");
/// The line of programs/mistakes.cu that ends in `// @MARK`.
int line_of(const std::string& mark);
std::vector<std::string> lines_of(const std::string& text);

inline const std::string kPrograms = WARPBOX_SOURCE_DIR "/tests/runtime/programs/";

}  // namespace warpbox::testing
