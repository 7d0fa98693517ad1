// The findings of a whole run. One mistake is one finding, however often it is made.
#pragma once

#include <warpbox/report.h>

#include <map>

#include "check/suppressions.h"

namespace warpbox::check {

class FindingList {
 public:
  static constexpr std::size_t kMostFindings = 200;

  explicit FindingList(const Options& options);

  /// Whether `add` would keep this finding's story, or add up its lost updates.
  bool has_use_for_details(const Finding& finding) const;
  /// Counts the finding against a suppression that matches it, if there is one.
  bool suppress(const Finding& finding);
  void add(Finding finding);

  const std::vector<Finding>& findings() const { return findings_; }
  void fill(Report& report) const;

 private:
  bool strict_;
  Suppressions suppressions_;
  std::vector<Finding> findings_;
  std::map<std::string, std::size_t> places_;  ///< In `findings_`, by kind, variable and lines.
  std::map<std::string, bool> suppressed_;
  bool has_error_ = false;
  std::uint64_t left_out_ = 0;
};

}  // namespace warpbox::check
