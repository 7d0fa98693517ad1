// Rewrites of one step that look at the steps which made its sources.
//
// None of them rounds differently: floating-point arithmetic is left exactly as written.
#include <bit>

#include "ptx/passes/simplify.h"

namespace warpbox::ptx {
namespace {

using enum Opcode;
using enum Type;

void become_copy(Step& step, Operand value) {
  step.become({Move, type_of_row(step.dst[0])}, {value});
}

/// The step that widened this value from 32 bits, if there is one.
const Step* widening_of(Operand value, const DataFlow& flow) {
  const Step* step = flow.computed_by(value, Convert);
  const bool widens = step != nullptr && step->formula.type == U64 && !step->formula.saturate &&
                      (step->formula.source == U32 || step->formula.source == S32);
  return widens ? step : nullptr;
}

/// The addition of a constant that made this value, if there is one.
const Step* offset_of(Operand value, Type type, const DataFlow& flow,
                      const ConstantPool& constants) {
  const Step* step = flow.computed_by(value, Add);
  return step != nullptr && step->formula == Formula{Add, type} && constants.value_of(step->src[1])
             ? step
             : nullptr;
}

void fold_address(Step& access, const DataFlow& flow, const ConstantPool& constants) {
  const Step* sum = offset_of(access.src[0], U64, flow, constants);
  if (sum == nullptr) return;
  const auto is_small = [](std::uint64_t offset) { return extend(offset, S32) == offset; };
  const std::uint64_t addend = constants.value_of(sum->src[1]).value_or(0);
  if (!is_small(addend) || !is_small(access.offset)) return;
  access.offset += static_cast<std::int64_t>(addend);
  access.src[0] = sum->src[0];
}

/// Integer operations with a constant, which is put second.
void simplify_with_constant(Step& step, const DataFlow& flow, ConstantPool& constants) {
  const Opcode opcode = step.formula.opcode;
  const Type type = step.formula.type;
  const bool commutes = opcode != Subtract && opcode != ShiftLeft && opcode != ShiftRight;
  if (commutes && constants.value_of(step.src[0])) std::swap(step.src[0], step.src[1]);
  const auto known = constants.value_of(step.src[1]);
  if (!known) return;
  const Operand other = step.src[0];
  const std::uint64_t value = *known, ones = low_mask(is_wide(type) ? 64 : 32);
  if (value == (opcode == Multiply ? 1 : opcode == And ? ones : 0)) return become_copy(step, other);
  if (opcode == Or ? value == ones : value == 0) return become_copy(step, step.src[1]);
  if (opcode == Xor && value == ones) return step.become({Not, type}, {other});
  if (opcode == Multiply && type == U64 && std::has_single_bit(value)) {
    return step.become({ShiftLeft, type}, {other, constants.number(std::countr_zero(value), U32)});
  }
  if (opcode != Add) return;
  if (const Step* inner = offset_of(other, type, flow, constants)) {
    const std::uint64_t total = (value + constants.value_of(inner->src[1]).value_or(0)) & ones;
    step.set_sources({inner->src[0], constants.number(total, type)});
    if (total == 0) become_copy(step, inner->src[0]);
  }
}

void simplify_select(Step& step, const DataFlow& flow, const ConstantPool& constants) {
  if (const auto condition = constants.value_of(step.src[2])) {
    return become_copy(step, step.src[*condition != 0 ? 0 : 1]);
  }
  if (const Step* opposite = flow.computed_by(step.src[2], Not)) {
    step.set_sources({step.src[1], step.src[0], opposite->src[0]});
  }
}

/// A `bool` travels as 0 or 1 and is then tested again.
void simplify_comparison(Step& step, const DataFlow& flow, const ConstantPool& constants) {
  const Step* select = flow.computed_by(step.src[0], Select);
  if (select == nullptr) return;
  const auto yes = constants.value_of(select->src[0]), no = constants.value_of(select->src[1]),
             other = constants.value_of(step.src[1]);
  if (!yes || !no || !other) return;
  const std::uint64_t if_yes = evaluate(step.formula, {*yes, *other});
  if (if_yes != evaluate(step.formula, {*no, *other})) {
    step.become({if_yes != 0 ? Move : Not, Pred}, {select->src[2]});
  }
}

/// A 64-bit product of two values that fit in 32 bits.
void simplify_long_product(Step& step, const DataFlow& flow, ConstantPool& constants) {
  const Step *first = widening_of(step.src[0], flow), *second = widening_of(step.src[1], flow);
  if (first == nullptr) return;
  const Type type = first->formula.source;
  if (const auto factor = constants.value_of(step.src[1]);
      factor && extend(*factor, type) == *factor) {
    step.become({MultiplyWide, type}, {first->src[0], constants.number(*factor, type)});
  } else if (second != nullptr && second->formula.source == type) {
    step.become({MultiplyWide, type}, {first->src[0], second->src[0]});
  }
}

/// Tries to make `sum` into base + term in one step.
bool fuse(Step& sum, Operand base, Operand term, bool multiplies, const DataFlow& flow,
          const ConstantPool& constants) {
  const Type type = sum.formula.type;
  const auto scaled = [&](Operand index, Type index_type, std::uint64_t shift) {
    if (const Step* widening = widening_of(index, flow)) {
      index = widening->src[0];
      index_type = widening->formula.source;
    }
    sum.become({ScaledAdd, U64, index_type, static_cast<std::uint8_t>(shift)}, {base, index});
    return true;
  };
  if (const Step* shift = flow.computed_by(term, ShiftLeft); shift != nullptr && type == U64) {
    const std::uint64_t count = constants.value_of(shift->src[1]).value_or(64);
    return count < 64 && scaled(shift->src[0], U64, count);
  }
  if (const Step* product = flow.computed_by(term, MultiplyWide)) {
    const std::uint64_t factor = constants.value_of(product->src[1]).value_or(0);
    if (std::has_single_bit(factor) && factor < 1U << 31) {
      return scaled(product->src[0], product->formula.type, std::countr_zero(factor));
    }
    if (multiplies) {
      sum.become({MultiplyAddWide, product->formula.type},
                 {product->src[0], product->src[1], base});
    }
    return multiplies;
  }
  if (const Step* product = flow.computed_by(term, Multiply);
      product != nullptr && product->formula.type == type && multiplies) {
    sum.become({MultiplyAdd, type}, {product->src[0], product->src[1], base});
    return true;
  }
  return widening_of(term, flow) != nullptr && scaled(term, U64, 0);
}

}  // namespace

void apply_algebra(Step& step, const DataFlow& flow, ConstantPool& constants) {
  if (step.accesses_memory()) return fold_address(step, flow, constants);
  if (step.op == Op::Branch) {
    if (const Step* opposite = flow.computed_by(step.src[0], Not)) {
      const bool negated = !step.src[0].negated;
      step.src[0] = opposite->src[0];
      step.src[0].negated = negated;
    }
    return;
  }
  if (step.op != Op::Arithmetic || is_float(step.formula.type) || step.formula.saturate) return;
  switch (step.formula.opcode) {
    case Add:
    case Subtract:
    case Multiply:
    case And:
    case Or:
    case Xor:
    case ShiftLeft:
    case ShiftRight: simplify_with_constant(step, flow, constants); break;
    case Select: simplify_select(step, flow, constants); break;
    case Compare: simplify_comparison(step, flow, constants); break;
    default: break;
  }
  if (step.formula == Formula{Multiply, U64}) simplify_long_product(step, flow, constants);
  const Step* undone = step.computes(Not) ? flow.computed_by(step.src[0], Not)
                       : step.formula == Formula{Convert, U32, U64} ? widening_of(step.src[0], flow)
                                                                    : nullptr;
  if (undone != nullptr) become_copy(step, undone->src[0]);
}

void fuse_additions(Body& body, const ConstantPool& constants) {
  const DataFlow flow(body);
  for (Block& block : body.blocks) {
    // A product that is read elsewhere, or made outside this loop, is cheaper left alone.
    const auto is_private = [&](Operand term) {
      return flow.definition(term) != nullptr && flow.reads(term.offset).size() == 1 &&
             body.blocks[flow.writes(term.offset)[0].block].loop == block.loop;
    };
    for (Step& step : block.steps) {
      if (!step.computes(Add) ||
          (step.formula != Formula{Add, U32} && step.formula != Formula{Add, U64})) {
        continue;
      }
      const Operand a = step.src[0], b = step.src[1];
      if (!fuse(step, a, b, is_private(b), flow, constants)) {
        fuse(step, b, a, is_private(a), flow, constants);
      }
    }
  }
}

}  // namespace warpbox::ptx
