#include "check/atomics/atomics_plan.h"

#include <algorithm>

#include "check/atomics/aliases.h"

namespace warpbox::check {

using ptx::Role;

void AtomicsPlan::start_launch(const machine::Launch& launch) {
  program_ = launch.program;
  parts_.resize(std::max(parts_.size(), program_->code.size()));
  std::vector<std::uint32_t> strong;
  for (const std::uint32_t index : launch.kernel->functions) {
    const ptx::Function& function = program_->functions[index];
    for (std::uint32_t pc = function.entry; pc < function.end; ++pc) {
      const ptx::Instruction& access = instruction(pc);
      if (!access.is_access() || access.order == ptx::Order::Weak) continue;
      const bool only_looks = facts(pc).role == Role::Load && facts(pc).filters_update;
      parts_[pc] = {.uses_data = !facts(pc).repeats && !only_looks, .function = index};
      strong.push_back(pc);
    }
  }
  find_flag_reads(strong);

  Targets flags, awaited;
  for (const std::uint32_t pc : strong) {
    if (sees_flag(pc)) flags.add(launch, instruction(pc));
    if (facts(pc).waits) awaited.add(launch, instruction(pc));
  }
  bool may_overwrite = false;
  for (const std::uint32_t pc : strong) {
    parts_[pc].raises_flag =
        facts(pc).role != Role::Load && flags.may_alias(launch, instruction(pc));
    if (facts(pc).role != Role::Store) continue;
    parts_[pc].may_be_awaited = awaited.may_alias(launch, instruction(pc));
    may_overwrite |= instruction(pc).order == ptx::Order::Volatile;
    const std::optional<ptx::Check>& check = facts(pc).check;
    if (!check || instruction(check->read).order == ptx::Order::Weak) continue;
    parts_[check->read].check = &*check;
    may_overwrite = true;
  }
  is_worth_checking_ = may_overwrite || may_hand_over(launch, strong);
}

void AtomicsPlan::find_flag_reads(const std::vector<std::uint32_t>& strong) {
  for (const std::uint32_t pc : strong) {
    if (facts(pc).leaves_function) parts_[pc].sees_flag = true;
    for (const std::uint32_t read : facts(pc).depends_on) parts_[read].sees_flag = true;
  }
}

bool AtomicsPlan::may_hand_over(const machine::Launch& launch,
                                const std::vector<std::uint32_t>& strong) const {
  if (std::ranges::none_of(strong, [&](std::uint32_t pc) { return raises_flag(pc); })) return false;
  Targets stored, written;
  for (const std::uint32_t pc : strong) {
    if (facts(pc).role == Role::Store) stored.add(launch, instruction(pc));
    if (facts(pc).role != Role::Load) written.add(launch, instruction(pc));
  }
  const bool has_calls = launch.kernel->functions.size() > 1;
  return std::ranges::any_of(strong, [&](std::uint32_t pc) {
    const bool only_adds =
        facts(pc).role == Role::Update && !instruction(pc).is_atomic(ptx::AtomicOp::Exchange);
    return uses_data(pc) && (has_calls || !facts(pc).depends_on.empty()) &&
           (only_adds ? stored : written).may_alias(launch, instruction(pc));
  });
}

bool AtomicsPlan::depends(std::uint32_t access, std::uint32_t read) const {
  if (parts_[access].function != parts_[read].function) return facts(read).leaves_function;
  return std::ranges::count(facts(access).depends_on, read) != 0;
}

bool AtomicsPlan::needs(std::uint32_t access, std::uint32_t write) const {
  if (!uses_data(access)) return false;
  if (facts(access).role != Role::Update || facts(write).role != Role::Update) return true;
  // `sum = atomicExch(total, 0)` is there to read what the others have added.
  return instruction(access).is_atomic(ptx::AtomicOp::Exchange) &&
         !instruction(write).is_atomic(ptx::AtomicOp::Exchange);
}

}  // namespace warpbox::check
