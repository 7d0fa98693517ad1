// Runs the programs that see a submission where they can reach nothing else.
//
// Source code can read files before it ever runs: `#include "../solution.cu"` or `.incbin`. So the
// compiler is confined just like a student's program. It sees the system's tools and headers,
// warpbox's own, and a private copy of the one submission.
//
// A Sandbox is immutable, so any number of threads may use one.
#pragma once

#include <warpbox/compile.h>

#include "course/grading/marks.h"

namespace warpbox::course {

/// The means that are tried, in order, unless --confine or WARPBOX_CONFINE lists others.
inline constexpr const char* kDefaultConfinement = "bubblewrap,landlock";

struct Job {
  std::string activity;  ///< For messages: "compiling".
  std::vector<std::string> command;
  std::string input;
  std::vector<std::string> environment;  ///< "NAME=value". Nothing else is inherited.
  bool tool = false;                     ///< A compiler, which may start other programs.

  std::string submission;  ///< The private copy, which it may read.
  std::string scratch;     ///< A private folder that it may write; empty for none.
  std::vector<std::string> reads;

  std::uint64_t max_seconds = 0;  ///< Processor time, so that a busy machine costs no marks.
  std::uint64_t max_memory_mb = 0, max_output_mb = 0;
};

struct JobResult : ToolResult {
  std::optional<Problem> limit;  ///< The limit that ended the job, if one did.
};

class Sandbox {
 public:
  /// Takes the first of the comma-separated `means` that works here and keeps the `secrets`, which
  /// are paths, out of reach. Throws UsageError if none does.
  Sandbox(const std::string& means, const std::vector<std::string>& secrets);

  const std::string& means() const { return means_; }
  JobResult run(const Job& job) const;

 private:
  std::string why_unusable(const std::vector<std::string>& secrets) const;
  std::vector<std::string> command_for(const Job& job) const;

  std::string means_;
};

}  // namespace warpbox::course
