// Everything that one run of a program produced, as plain data.
#pragma once

#include <warpbox/finding.h>
#include <warpbox/options.h>
#include <warpbox/stats.h>

namespace warpbox {

struct SuppressionUse {
  std::string rule;  ///< "race:regional_max".
  SourceLocation location;
  std::uint64_t findings = 0;  ///< 0 marks an unused suppression.
};

/// Something worth knowing about a program that is no mistake, and counts for nothing.
struct Note {
  std::string kernel;
  SourceLocation location;
  std::string message, help;
};

struct Report {
  Options options;
  Profile profile;
  std::vector<Finding> findings;
  std::uint64_t findings_left_out = 0;  ///< Distinct findings past the limit.
  std::vector<SuppressionUse> suppressions;
  std::vector<LaunchStats> launches;
  std::uint64_t launches_left_out = 0;
  std::vector<Note> notes;
  std::string source_file;  ///< One of the program's, to stand for it as a whole. May be empty.
  int exit_status = 0;      ///< What the program passed to `exit`, or returned from `main`.
  int signal = 0;           ///< The signal that ended the program, if one did.

  bool has_error() const {
    for (const Finding& finding : findings) {
      if (finding.severity == Severity::Error) return true;
    }
    return false;
  }
};

}  // namespace warpbox
