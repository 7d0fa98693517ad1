// The parts that a launch's strong accesses can play, worked out from its code before it starts.
//
// Most launches only count or accumulate with their atomics. They have no part for any, and then
// the checker looks at none of their events.
#pragma once

#include "machine/events.h"

namespace warpbox::check {

class AtomicsPlan {
 public:
  void start_launch(const machine::Launch& launch);

  /// Whether any of the mistakes is possible.
  bool is_worth_checking() const { return is_worth_checking_; }

  const ptx::Instruction& instruction(std::uint32_t pc) const { return program_->code[pc]; }
  const ptx::AccessFacts& facts(std::uint32_t pc) const {
    return program_->accesses[program_->code[pc].target];
  }

  /// A read that others depend on, so that its word is a flag.
  bool sees_flag(std::uint32_t pc) const { return parts_[pc].sees_flag; }
  /// A write that such a read may see.
  bool raises_flag(std::uint32_t pc) const { return parts_[pc].raises_flag; }
  /// A store that some loop may wait for, even if none had to in this run.
  bool may_be_awaited(std::uint32_t pc) const { return parts_[pc].may_be_awaited; }
  /// An access that needs the data to have arrived. A poll does not, as it will try again, nor does
  /// a look before an atomic that decides by itself.
  bool uses_data(std::uint32_t pc) const { return parts_[pc].uses_data; }
  /// The read in a check-then-act. Returns the store's facts about it, or null.
  const ptx::Check* check_of_read(std::uint32_t pc) const { return parts_[pc].check; }

  bool depends(std::uint32_t access, std::uint32_t read) const;
  /// Whether a write of a flag passes on what its thread has learnt from this read. The holder of a
  /// lock has waited for the very word that it frees.
  bool passes_on(std::uint32_t write, std::uint32_t read) const {
    return !facts(read).draws_ticket && (facts(read).waits || depends(write, read));
  }
  bool may_take_lock(std::uint32_t pc) const {
    return sees_flag(pc) && facts(pc).role == ptx::Role::Update &&
           (instruction(pc).is_atomic(ptx::AtomicOp::Cas) ||
            instruction(pc).is_atomic(ptx::AtomicOp::Exchange));
  }
  /// Whether an access needs this earlier write to be done. Two updates work in either order.
  bool needs(std::uint32_t access, std::uint32_t write) const;

 private:
  struct Part {
    bool sees_flag = false, raises_flag = false, uses_data = false, may_be_awaited = false;
    std::uint32_t function = 0;
    const ptx::Check* check = nullptr;
  };

  void find_flag_reads(const std::vector<std::uint32_t>& strong);
  bool may_hand_over(const machine::Launch& launch, const std::vector<std::uint32_t>& strong) const;

  const ptx::Program* program_ = nullptr;
  std::vector<Part> parts_;  ///< By instruction; only those of the launch's strong accesses count.
  bool is_worth_checking_ = false;
};

}  // namespace warpbox::check
