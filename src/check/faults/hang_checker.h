// Reports where the threads of a launch that did not end were, and what they waited for.
#pragma once

#include "check/checker.h"

namespace warpbox::check {

class HangChecker : public Checker {
 public:
  explicit HangChecker(const Options& options) : budget_(options.max_instructions) {}

  bool observes_launch(const Ordering& /*ordering*/) override { return false; }
  void review_launch(const FinishedLaunch& finished) override;

 private:
  std::uint64_t budget_;
};

}  // namespace warpbox::check
