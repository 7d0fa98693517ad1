// A mistake that warpbox saw, as plain data. Terminal, grader and tests all read this record.
#pragma once

#include <warpbox/basics.h>

#include <optional>
#include <vector>

namespace warpbox {

enum class Severity { Warning, Error };

inline const char* to_string(Severity severity) {
  return severity == Severity::Error ? "error" : "warning";
}

/// One line of source that takes part in a finding.
struct Site {
  SourceLocation location;
  std::string access;  ///< "read", "write", "atomic", "barrier", "call", "allocation", "free", ...
  std::optional<ThreadId> thread;  ///< Absent for the host, a copy, or a launch as a whole.
  std::string label;     ///< Drawn under the line: "read by thread (0,0,0) of block (7,0,0)".
  std::string function;  ///< The kernel or API call that the site belongs to.
};

/// One step in what happened to a raced value. Values are formatted for people.
struct StoryStep {
  std::uint64_t cycle = 0;
  ThreadId thread;
  SourceLocation location;
  std::string access;         ///< "read", "write" or "atomic".
  std::string value;          ///< What was read, or what was written.
  std::string level;          ///< Where a read was served or a write went: "L1", "L2" or "shared".
  std::string memory;         ///< The value in L2, or in shared memory, after this step.
  std::string cached;         ///< The value in this SM's L1 after this step; empty if it has none.
  bool stale = false;         ///< A read from L1 that differs from L2.
  bool loses_update = false;  ///< A write over another thread's write that it never saw.
  std::string text;           ///< The step as a sentence.
  /// In a story of several elements, the one that this step is on: "ready[3]". `memory` is its
  /// value.
  std::string element;
  bool in_flight = false;  ///< A write that has been made, and has not reached memory yet.
  bool racing = false;     ///< One of the two accesses that the finding is about.
};

struct Finding {
  std::string kind;  ///< "race", "out-of-bounds", ...: docs/findings.md lists them.
  Severity severity = Severity::Error;
  std::string space;        ///< "global", "shared", "local", "constant", or empty.
  std::string kernel;       ///< Empty for a mistake of the host alone.
  std::string message;      ///< A lowercase headline that stands alone.
  std::string variable;     ///< The variable or buffer concerned, without an index.
  std::uint64_t count = 1;  ///< How many accesses or threads made this mistake.
  std::optional<std::uint64_t> lost_updates;
  std::vector<Site> sites;  ///< For a race: the earlier access, then the later one.
  std::vector<std::string> notes, helps;
  std::string initial_value;  ///< What the raced element held before the story's first step.
  std::vector<StoryStep> story;
  bool from_tsan = false;          ///< ThreadSanitizer has already printed it in its own format.
  bool story_is_possible = false;  ///< It tells what can happen, and not what did in this run.
  /// Those on which the same mistake shows too, and which have no finding of their own for it.
  std::vector<std::string> other_variables;
};

}  // namespace warpbox
