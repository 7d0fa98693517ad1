#include "check/atomics/aliases.h"

#include <algorithm>
#include <cstring>

namespace warpbox::check {

void Targets::add(const machine::Launch& launch, const ptx::Instruction& access) {
  const ptx::AccessFacts& facts = launch.program->accesses[access.target];
  const auto add_pointer = [&](DevicePointer pointer) {
    if (std::ranges::count(pointers_, pointer) == 0) pointers_.push_back(pointer);
  };
  anywhere_ |= facts.from_unknown;
  shared_ |= facts.from_variables.empty() && facts.from_parameters.empty();
  for (const std::uint32_t variable : facts.from_variables) add_pointer(launch.variables[variable]);
  for (const std::uint64_t offset : facts.from_parameters) {
    DevicePointer pointer = 0;
    if (offset + sizeof pointer > launch.arguments.size()) continue;
    std::memcpy(&pointer, &launch.arguments[offset], sizeof pointer);
    add_pointer(pointer);
  }
}

bool Targets::may_alias(const machine::Launch& launch, const ptx::Instruction& access) const {
  // Half the usual gap between two allocations, so pointers that are nearer may share one. Where
  // allocations lie closer, more accesses are watched than need be.
  constexpr std::uint64_t kNear = 64 << 20;
  if (pointers_.empty() && !shared_ && !anywhere_) return false;
  Targets other;
  other.add(launch, access);
  return anywhere_ || other.anywhere_ || (shared_ && other.shared_) ||
         std::ranges::any_of(pointers_, [&](DevicePointer one) {
           return std::ranges::any_of(other.pointers_, [&](DevicePointer another) {
             return one - another + kNear < 2 * kNear;
           });
         });
}

}  // namespace warpbox::check
