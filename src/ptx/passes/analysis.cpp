// Tells where values come from, for dependences.h.
#include <algorithm>

#include "ptx/passes/dependences.h"

namespace warpbox::ptx {
namespace {

// LLVM may widen one and the same index once as signed, and once as unsigned.
Formula without_signs(Formula formula) {
  for (Type* type : {&formula.type, &formula.source}) {
    if (is_signed(*type)) *type = unsigned_type(bits_of(*type));
  }
  return formula;
}

}  // namespace

Operand Analysis::original(Operand value) const {
  for (;;) {
    const Operation* operation = flow.definition(value);
    if (operation == nullptr) return value;
    const Formula& formula = operation->formula;
    const bool resizes = operation->computes(Opcode::Convert) && is_integer(formula.type) &&
                         is_integer(formula.source);
    if (!resizes && !operation->computes(Opcode::Move)) return value;
    value = operation->src[0];
  }
}

bool Analysis::same_value(Operand a, Operand b, unsigned depth) const {
  a = original(a);
  b = original(b);
  if (same(a, b)) return true;
  const Operation *one = flow.definition(a), *other = flow.definition(b);
  if (one == nullptr || other == nullptr || depth == 0 || !regions.spend()) return false;
  if (!one->is_pure() && !(one->is_plain_load() && one->vector == 1)) return false;
  if (one->op != other->op || one->order != other->order ||
      without_signs(one->formula) != without_signs(other->formula) ||
      one->variant != other->variant || one->offset != other->offset ||
      one->src_count != other->src_count) {
    return false;
  }
  for (unsigned index = 0; index < one->src_count; ++index) {
    if (!same_value(one->src[index], other->src[index], depth - 1)) return false;
  }
  return true;
}

bool Analysis::is_invariant(Operand value, std::uint32_t loop, unsigned depth) const {
  if (!is_register(value)) return true;
  const auto writes = flow.writes(value.offset);
  const auto inside = [&](const Mention& write) {
    return write.block >= loop && write.block < body.blocks[loop].loop_end;
  };
  if (!regions.spend(writes.size())) return false;
  if (std::ranges::none_of(writes, inside)) return true;
  Operation* operation = flow.definition(value);
  return operation != nullptr && depth != 0 &&
         (operation->is_pure() || operation->is_plain_load()) &&
         std::ranges::all_of(operation->sources(),
                             [&](Operand source) { return is_invariant(source, loop, depth - 1); });
}

std::vector<const Operation*> Analysis::reads_behind(Operand value) const {
  constexpr std::size_t kMostValues = 16;
  std::vector<const Operation*> reads;
  std::vector<std::uint32_t> values;
  const auto visit = [&](Operand operand) {
    if (is_register(operand) && values.size() < kMostValues &&
        std::ranges::count(values, operand.offset) == 0) {
      values.push_back(operand.offset);
    }
  };
  visit(value);
  for (std::size_t index = 0; index < values.size(); ++index) {
    const auto writes = flow.writes(values[index]);
    for (const Mention& write : writes.first(std::min(writes.size(), kMostValues))) {
      if (write.operation->accesses_memory()) reads.push_back(write.operation);
      if (write.operation->op != Op::Arithmetic) continue;
      for (const Operand source : write.operation->sources()) visit(source);
    }
  }
  return reads;
}

}  // namespace warpbox::ptx
