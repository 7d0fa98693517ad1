// Arithmetic on scalars, with a result for every input: where C leaves one undefined, the GPU's.
#pragma once

#include "debug/expression/types.h"

namespace warpbox::debug::expr {

/// A scalar as it lies in memory, widened to 64 bits; by its sign, if it is a signed integer.
using Bits = std::uint64_t;

enum class Operator : std::uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  Equal,
  NotEqual,
  Min,
  Max,
  // Of one operand.
  Negate,
  Complement,
  Abs,
  SquareRoot,
  IsNan,
  IsInfinite,
  CountBits,
};

/// Keeps the lowest `width` bits, from 1 to 64.
Bits widen(Bits bits, unsigned width, bool is_signed);
/// Keeps as many bits as the type has.
Bits widen(Bits bits, Type type);

double to_double(Bits bits, Type type);
/// To a floating-point type.
Bits from_double(double value, Type type);
bool is_nonzero(Bits bits, Type type);
/// A float that an integer cannot hold becomes the nearest one that it can, and a NaN becomes 0.
Bits convert(Bits bits, Type from, Type to);

/// The operands are of `type`, except a shift's count, which must be less than its width. An
/// integer's divisor must not be 0. Integers wrap round.
Bits calculate(Operator operation, Type type, Bits a, Bits b);

}  // namespace warpbox::debug::expr
