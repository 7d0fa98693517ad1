#include "check/race/conflict_filter.h"

#include <algorithm>
#include <cstring>

#include "check/race/word_check.h"
#include "machine/launch.h"

namespace warpbox::check {
namespace {

// A pointer may start a little outside its allocation, as for an array that counts from 1.
constexpr std::uint64_t kReach = 1 << 20;

}  // namespace

void ConflictFilter::Uses::add(const Uses& other) {
  weak |= other.weak;
  writes |= other.writes;
  fragile |= other.fragile;
  sizes |= other.sizes;
}

void ConflictFilter::start_launch(const Launch& launch) {
  pointers_.clear();
  anywhere_ = {};
  const auto add = [&](DevicePointer pointer, const Uses& uses) {
    const auto same = std::find_if(pointers_.begin(), pointers_.end(),
                                   [&](const auto& entry) { return entry.first == pointer; });
    if (same == pointers_.end()) {
      pointers_.emplace_back(pointer, uses);
    } else {
      same->second.add(uses);
    }
  };
  for_each_instruction(launch, [&](const ptx::Instruction& instruction) {
    using ptx::Op;
    using ptx::Space;
    if (!instruction.is_access()) return;
    if (instruction.space != Space::Generic && instruction.space != Space::Global) return;
    const ptx::AccessFacts& facts = launch.program->accesses[instruction.target];
    const bool strong = counts_as_strong(*launch.program, instruction);
    const bool updates = instruction.op == Op::Store && !facts.fed_by.empty();
    const Uses uses{.weak = !strong,
                    .writes = instruction.op != Op::Load,
                    .fragile = updates || instruction.scope == ptx::Scope::Block,
                    .sizes = instruction.size};

    if (facts.from_unknown) anywhere_.add(uses);
    for (const std::uint32_t variable : facts.from_variables) add(launch.variables[variable], uses);
    for (const std::uint64_t offset : facts.from_parameters) {
      DevicePointer pointer = 0;
      if (offset + sizeof pointer > launch.arguments.size()) continue;
      std::memcpy(&pointer, &launch.arguments[offset], sizeof pointer);
      add(pointer, uses);
    }
  });
}

bool ConflictFilter::may_race(const machine::Allocation& allocation) const {
  Uses uses = anywhere_;
  bool foreseen = uses.sizes != 0;
  for (const auto& [pointer, through] : pointers_) {
    if (pointer + kReach - allocation.base > allocation.size + 2 * kReach) continue;
    uses.add(through);
    foreseen = true;
  }
  return !foreseen ||
         (uses.writes && (uses.weak || uses.fragile || !std::has_single_bit(uses.sizes)));
}

}  // namespace warpbox::check
