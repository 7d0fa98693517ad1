// Reports the faults that the machine has raised.
#pragma once

#include "check/checker.h"

namespace warpbox::check {

class FaultChecker : public Checker {
 public:
  explicit FaultChecker(const Options& options) : checking_(options.check) {}

  bool observes_launch(const Ordering& /*ordering*/) override { return false; }
  void review_launch(const FinishedLaunch& finished) override;
  std::vector<Mistake> mistakes_so_far(const FinishedLaunch& paused) const override {
    FaultChecker copy = *this;
    copy.review_launch(paused);
    return copy.take_mistakes();
  }

 private:
  bool checking_;  ///< Otherwise only what `run` reports.
};

}  // namespace warpbox::check
