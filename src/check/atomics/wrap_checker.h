// Finds counts that `atomicInc` or `atomicDec` loses, because the second argument is a limit.
//
// Wrapping is what these two are for, but only where some thread looks at the result: as the index
// into a ring, or to tell that it came last.
#pragma once

#include "check/checker.h"

namespace warpbox::check {

class WrapChecker : public Checker {
 public:
  machine::Interests interests() const override {
    return {.accesses = !blind_.empty(), .values = !blind_.empty()};
  }
  bool watches_loads(const machine::Allocation& /*allocation*/) override { return false; }
  void launch_started(const machine::Launch& launch) override;
  void access(const machine::Access& access) override;

 private:
  const machine::Launch* launch_ = nullptr;
  std::vector<const ptx::Instruction*> blind_;  ///< Those whose counter nobody looks at.
};

}  // namespace warpbox::check
