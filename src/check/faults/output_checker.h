// Warns of a kernel that has printed more than is kept. It is as small as a checker gets.
#pragma once

#include "check/checker.h"

namespace warpbox::check {

class OutputChecker : public Checker {
 public:
  bool observes_launch(const Ordering& /*ordering*/) override { return false; }

  void review_launch(const FinishedLaunch& finished) override {
    const std::uint64_t left_out = finished.result.output_left_out;
    if (left_out == 0) return;
    report({.kind = FindingKind::Limit,
            .severity = Severity::Warning,
            .kernel = finished.launch.kernel->name,
            .details = OutputCut{.limit = finished.limits.printf_bytes, .left_out = left_out}});
  }
};

}  // namespace warpbox::check
