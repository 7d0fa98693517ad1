// Rewrites of one operation that look at the operations which made its sources.
//
// None of them rounds differently: floating-point arithmetic is left exactly as written.
#include <bit>

#include "ptx/passes/simplify.h"

namespace warpbox::ptx {
namespace {

using enum Opcode;
using enum Type;

void become_copy(Operation& operation, Operand value) {
  operation.become({Move, type_of_row(operation.dst[0])}, {value});
}

/// The operation that widened this value from 32 bits, if there is one.
const Operation* widening_of(Operand value, const DataFlow& flow) {
  const Operation* operation = flow.computed_by(value, Convert);
  const bool widens = operation != nullptr && operation->formula.type == U64 &&
                      !operation->formula.saturate &&
                      (operation->formula.source == U32 || operation->formula.source == S32);
  return widens ? operation : nullptr;
}

/// The addition of a constant that made this value, if there is one.
const Operation* offset_of(Operand value, Type type, const DataFlow& flow,
                           const ConstantPool& constants) {
  const Operation* operation = flow.computed_by(value, Add);
  return operation != nullptr && operation->formula == Formula{Add, type} &&
                 constants.value_of(operation->src[1])
             ? operation
             : nullptr;
}

void fold_address(Operation& access, const DataFlow& flow, const ConstantPool& constants) {
  const Operation* sum = offset_of(access.src[0], U64, flow, constants);
  if (sum == nullptr) return;
  const auto is_small = [](std::uint64_t offset) { return extend(offset, S32) == offset; };
  const std::uint64_t addend = constants.value_of(sum->src[1]).value_or(0);
  if (!is_small(addend) || !is_small(access.offset)) return;
  access.offset += static_cast<std::int64_t>(addend);
  access.src[0] = sum->src[0];
}

/// Integer operations with a constant, which is put second.
void simplify_with_constant(Operation& operation, const DataFlow& flow, ConstantPool& constants) {
  const Opcode opcode = operation.formula.opcode;
  const Type type = operation.formula.type;
  const bool commutes = opcode != Subtract && opcode != ShiftLeft && opcode != ShiftRight;
  if (commutes && constants.value_of(operation.src[0])) {
    std::swap(operation.src[0], operation.src[1]);
  }
  const auto known = constants.value_of(operation.src[1]);
  if (!known) return;
  const Operand other = operation.src[0];
  const std::uint64_t value = *known, ones = low_mask(is_wide(type) ? 64 : 32);
  if (value == (opcode == Multiply ? 1 : opcode == And ? ones : 0)) {
    return become_copy(operation, other);
  }
  if (opcode == Or ? value == ones : value == 0) return become_copy(operation, operation.src[1]);
  if (opcode == Xor && value == ones) return operation.become({Not, type}, {other});
  if (opcode == Multiply && type == U64 && std::has_single_bit(value)) {
    return operation.become({ShiftLeft, type},
                            {other, constants.number(std::countr_zero(value), U32)});
  }
  if (opcode != Add) return;
  if (const Operation* inner = offset_of(other, type, flow, constants)) {
    const std::uint64_t total = (value + constants.value_of(inner->src[1]).value_or(0)) & ones;
    operation.set_sources({inner->src[0], constants.number(total, type)});
    if (total == 0) become_copy(operation, inner->src[0]);
  }
}

void simplify_select(Operation& operation, const DataFlow& flow, const ConstantPool& constants) {
  if (const auto condition = constants.value_of(operation.src[2])) {
    return become_copy(operation, operation.src[*condition != 0 ? 0 : 1]);
  }
  if (const Operation* opposite = flow.computed_by(operation.src[2], Not)) {
    operation.set_sources({operation.src[1], operation.src[0], opposite->src[0]});
  }
}

/// A `bool` travels as 0 or 1 and is then tested again.
void simplify_comparison(Operation& operation, const DataFlow& flow,
                         const ConstantPool& constants) {
  const Operation* select = flow.computed_by(operation.src[0], Select);
  if (select == nullptr) return;
  const auto yes = constants.value_of(select->src[0]), no = constants.value_of(select->src[1]),
             other = constants.value_of(operation.src[1]);
  if (!yes || !no || !other) return;
  const std::uint64_t if_yes = evaluate(operation.formula, {*yes, *other});
  if (if_yes != evaluate(operation.formula, {*no, *other})) {
    operation.become({if_yes != 0 ? Move : Not, Pred}, {select->src[2]});
  }
}

/// A 64-bit product of two values that fit in 32 bits.
void simplify_long_product(Operation& operation, const DataFlow& flow, ConstantPool& constants) {
  const Operation *first = widening_of(operation.src[0], flow),
                  *second = widening_of(operation.src[1], flow);
  if (first == nullptr) return;
  const Type type = first->formula.source;
  if (const auto factor = constants.value_of(operation.src[1]);
      factor && extend(*factor, type) == *factor) {
    operation.become({MultiplyWide, type}, {first->src[0], constants.number(*factor, type)});
  } else if (second != nullptr && second->formula.source == type) {
    operation.become({MultiplyWide, type}, {first->src[0], second->src[0]});
  }
}

/// Tries to make `sum` into base + term in one operation.
bool fuse(Operation& sum, Operand base, Operand term, bool multiplies, const DataFlow& flow,
          const ConstantPool& constants) {
  const Type type = sum.formula.type;
  const auto scaled = [&](Operand index, Type index_type, std::uint64_t shift) {
    if (const Operation* widening = widening_of(index, flow)) {
      index = widening->src[0];
      index_type = widening->formula.source;
    }
    sum.become({ScaledAdd, U64, index_type, static_cast<std::uint8_t>(shift)}, {base, index});
    return true;
  };
  if (const Operation* shift = flow.computed_by(term, ShiftLeft); shift != nullptr && type == U64) {
    const std::uint64_t count = constants.value_of(shift->src[1]).value_or(64);
    return count < 64 && scaled(shift->src[0], U64, count);
  }
  if (const Operation* product = flow.computed_by(term, MultiplyWide)) {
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
  if (const Operation* product = flow.computed_by(term, Multiply);
      product != nullptr && product->formula.type == type && multiplies) {
    sum.become({MultiplyAdd, type}, {product->src[0], product->src[1], base});
    return true;
  }
  return widening_of(term, flow) != nullptr && scaled(term, U64, 0);
}

}  // namespace

void apply_algebra(Operation& operation, const DataFlow& flow, ConstantPool& constants) {
  if (operation.accesses_memory()) return fold_address(operation, flow, constants);
  if (operation.op == Op::Branch) {
    if (const Operation* opposite = flow.computed_by(operation.src[0], Not)) {
      const bool negated = !operation.src[0].negated;
      operation.src[0] = opposite->src[0];
      operation.src[0].negated = negated;
    }
    return;
  }
  if (operation.op != Op::Arithmetic || is_float(operation.formula.type) ||
      operation.formula.saturate) {
    return;
  }
  switch (operation.formula.opcode) {
    case Add:
    case Subtract:
    case Multiply:
    case And:
    case Or:
    case Xor:
    case ShiftLeft:
    case ShiftRight: simplify_with_constant(operation, flow, constants); break;
    case Select: simplify_select(operation, flow, constants); break;
    case Compare: simplify_comparison(operation, flow, constants); break;
    default: break;
  }
  if (operation.formula == Formula{Multiply, U64}) {
    simplify_long_product(operation, flow, constants);
  }
  const Operation* undone = operation.computes(Not) ? flow.computed_by(operation.src[0], Not)
                            : operation.formula == Formula{Convert, U32, U64}
                                ? widening_of(operation.src[0], flow)
                                : nullptr;
  if (undone != nullptr) become_copy(operation, undone->src[0]);
}

void fuse_additions(Body& body, const ConstantPool& constants) {
  const DataFlow flow(body);
  for (BasicBlock& block : body.blocks) {
    // A product that is read elsewhere, or made outside this loop, is cheaper left alone.
    const auto is_private = [&](Operand term) {
      return flow.definition(term) != nullptr && flow.reads(term.offset).size() == 1 &&
             body.blocks[flow.writes(term.offset)[0].block].loop == block.loop;
    };
    for (Operation& operation : block.operations) {
      if (!operation.computes(Add) ||
          (operation.formula != Formula{Add, U32} && operation.formula != Formula{Add, U64})) {
        continue;
      }
      const Operand a = operation.src[0], b = operation.src[1];
      if (!fuse(operation, a, b, is_private(b), flow, constants)) {
        fuse(operation, b, a, is_private(a), flow, constants);
      }
    }
  }
}

}  // namespace warpbox::ptx
