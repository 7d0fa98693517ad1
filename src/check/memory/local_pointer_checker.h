// Finds a pointer to one thread's local variable in the hands of another thread.
//
// Such a pointer means "my own stack" to whoever uses it, so the access is in bounds, and wrong.
#pragma once

#include "check/checker.h"

namespace warpbox::check {

class LocalPointerChecker : public Checker {
 public:
  machine::Interests interests() const override {
    return {.accesses = may_store_ || !owners_.empty()};
  }
  bool watches_loads(const machine::Allocation& /*allocation*/) override {
    return may_store_ || !owners_.empty();
  }
  void launch_started(const machine::Launch& launch) override;
  void access(const machine::Access& access) override;
  void transferred(const Transfer& transfer) override;

 private:
  struct Owner {
    std::uint64_t launch = 0;
    Place place;
  };
  /// A block, or nothing for global memory, and an address.
  using Word = std::pair<std::optional<std::uint64_t>, std::uint64_t>;

  const machine::Launch* launch_ = nullptr;
  std::uint64_t launch_number_ = 0;
  bool may_store_ = false;
  std::map<Word, Owner> owners_;  ///< Of the words that hold such a pointer.
};

}  // namespace warpbox::check
