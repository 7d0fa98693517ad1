#include "ptx/alu/undefined_bits.h"

namespace warpbox::ptx {
namespace {

constexpr std::uint64_t kAllBits = ~std::uint64_t{0};

bool only_resizes(const Formula& formula) {
  return formula.opcode == Opcode::Convert && is_integer(formula.type) &&
         is_integer(formula.source) && !formula.saturate;
}

// The first `data` inputs are moved about as the others say, and so are their states.
std::uint64_t move_like_data(const Formula& formula, Inputs values, const Inputs& undefined,
                             unsigned data) {
  for (unsigned i = 0; i < values.size(); ++i) {
    if (i >= data && static_cast<std::uint32_t>(undefined[i]) != 0) return kAllBits;
    if (i < data) values[i] = undefined[i];
  }
  return evaluate(formula, values);
}

// Narrow values have junk above their bits, which no formula looks at.
Inputs bits_looked_at(const Formula& formula, Inputs undefined) {
  const Type first = formula.opcode == Opcode::Convert ? formula.source : formula.type;
  if (bits_of(first) < 32) undefined[0] &= low_mask(bits_of(first));
  if (bits_of(formula.type) < 32) undefined[1] &= low_mask(bits_of(formula.type));
  return undefined;
}

}  // namespace

std::uint64_t undefined_bits(const Formula& formula, const Inputs& values,
                             const Inputs& undefined) {
  using enum Opcode;
  const std::uint64_t a = values[0], b = values[1], in_a = undefined[0], in_b = undefined[1];
  if (only_resizes(formula)) return move_like_data(formula, values, undefined, 1);
  switch (formula.opcode) {
    case Move:
    case Not: return in_a;
    case Xor: return in_a | in_b;
    case And: return (in_a & in_b) | (in_a & b) | (a & in_b);
    case Or: return (in_a & in_b) | (in_a & ~b) | (~a & in_b);
    case Select:
      if (undefined[2] != 0) return in_a | in_b | (a != b ? kAllBits : 0);
      return (values[2] & 1) != 0 ? in_a : in_b;
    case Extract:
    case ExtractField:
    case ReverseBits:
    case ShiftLeft:
    case ShiftRight: return move_like_data(formula, values, undefined, 1);
    case Insert:
    case InsertField:
    case Permute:
    case FunnelLeft:
    case FunnelRight: return move_like_data(formula, values, undefined, 2);
    default: break;
  }

  Inputs seen = bits_looked_at(formula, undefined);
  // A float's garbage may be a NaN or infinite, which no zero removes.
  const bool multiplies = formula.opcode == Multiply || formula.opcode == MultiplyAdd ||
                          formula.opcode == MultiplyWide || formula.opcode == MultiplyAddWide;
  if (multiplies && is_integer(formula.type) &&
      ((seen[0] == 0 && extend(a, formula.type) == 0) ||
       (seen[1] == 0 && extend(b, formula.type) == 0))) {
    seen[0] = seen[1] = 0;
  }
  return seen != Inputs{} ? kAllBits : 0;
}

bool only_carries(const Formula& formula) {
  using enum Opcode;
  switch (formula.opcode) {
    case Move:
    case Select:
    case And:
    case Or:
    case ShiftLeft:
    case ShiftRight:
    case Extract:
    case Insert:
    case ExtractField:
    case InsertField:
    case Permute: return true;
    default: return only_resizes(formula);
  }
}

}  // namespace warpbox::ptx
