// Warns of what works here and may fail on a GPU: a barrier that some threads skip, recursion past
// the stack's size, and what a GPU's printf cannot print.
#pragma once

#include "check/checker.h"

namespace warpbox::check {

class HardwareChecker : public Checker {
 public:
  bool observes_launch(const Ordering& /*ordering*/) override { return false; }
  void review_launch(const FinishedLaunch& finished) override;
  std::vector<Mistake> mistakes_so_far(const FinishedLaunch& paused) const override;
};

}  // namespace warpbox::check
