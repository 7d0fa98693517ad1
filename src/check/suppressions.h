// Races that the user has judged and accepted, written in ThreadSanitizer's syntax:
//
//   # A stale regional maximum only costs one more atomic.
//   race:regional_max
//
// A pattern matches anywhere within a kernel's, a file's or a variable's name. `*` stands for any
// text, and `^` and `$` tie the pattern to the start and the end of the name.
#pragma once

#include <warpbox/report.h>

#include <string_view>

namespace warpbox::check {

bool pattern_matches(std::string_view pattern, std::string_view name);

class Suppressions {
 public:
  /// Throws UsageError for an unreadable file, or with the file and line of a bad rule.
  explicit Suppressions(const std::vector<std::string>& files);
  /// Adds the rules in the contents of one file.
  void add(const std::string& file, std::string_view bytes);

  /// Whether a rule accepts this finding. The first that does counts it, so ask once per finding.
  bool suppress(const Finding& finding);
  /// Whether a rule accepts the races of the kernel, file or variable with this name.
  bool covers(std::string_view name) const;
  std::vector<SuppressionUse> uses() const;

 private:
  struct Rule {
    std::string pattern;
    SuppressionUse use;
  };
  std::vector<Rule> rules_;
};

}  // namespace warpbox::check
