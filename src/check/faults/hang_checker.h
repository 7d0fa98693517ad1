// Reports where the threads of a launch that did not end were, and what they waited for.
//
// Whether lock-step is to blame is settled by experiment: the launch runs again with the other rule
// for lanes. The same tells whether a launch that ended would hang on a GPU from before sm_70.
#pragma once

#include "check/checker.h"

namespace warpbox::check {

class HangChecker : public Checker {
 public:
  explicit HangChecker(const Options& options)
      : budget_(options.max_instructions),
        lockstep_(options.lockstep),
        owes_note_(options.check && !options.tsan && !options.lockstep) {}

  bool observes_launch(const Ordering& /*ordering*/) override { return false; }
  bool replays() const override { return lockstep_ || owes_note_; }
  void review_launch(const FinishedLaunch& finished) override;

 private:
  void review_hang(const FinishedLaunch& finished);
  void try_in_lockstep(const FinishedLaunch& finished);

  std::uint64_t budget_;
  bool lockstep_;
  bool owes_note_;                                         ///< One note is enough for a run.
  std::map<std::string, std::uint64_t> suspect_launches_;  ///< By kernel.
};

}  // namespace warpbox::check
