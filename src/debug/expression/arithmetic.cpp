#include "debug/expression/arithmetic.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ptx/alu/half.h"

namespace warpbox::debug::expr {
namespace {

Bits saturate(double value, Type to) {
  if (std::isnan(value)) return 0;
  const bool is_signed = to->kind == Kind::Signed;
  const int digits = static_cast<int>(to->size) * 8 - (is_signed ? 1 : 0);
  const Bits largest = ~Bits{0} >> (64 - digits);
  const double limit = std::ldexp(1.0, digits);
  if (value >= limit) return largest;
  if (!is_signed) return value <= 0 ? 0 : static_cast<Bits>(value);
  return value <= -limit ? ~largest : static_cast<Bits>(static_cast<std::int64_t>(value));
}

template <class Number>
Bits compare(Operator operation, Number a, Number b) {
  switch (operation) {
    case Operator::Less: return a < b;
    case Operator::LessOrEqual: return a <= b;
    case Operator::Greater: return a > b;
    case Operator::GreaterOrEqual: return a >= b;
    case Operator::Equal: return a == b;
    default: return a != b;
  }
}

/// A double has over twice the digits of a float, so rounding its result again is still exact.
Bits calculate_floats(Operator operation, Type type, double a, double b) {
  switch (operation) {
    case Operator::Add: return from_double(a + b, type);
    case Operator::Subtract: return from_double(a - b, type);
    case Operator::Multiply: return from_double(a * b, type);
    case Operator::Divide: return from_double(a / b, type);
    case Operator::Min: return from_double(std::fmin(a, b), type);
    case Operator::Max: return from_double(std::fmax(a, b), type);
    case Operator::Negate: return from_double(-a, type);
    case Operator::Abs: return from_double(std::fabs(a), type);
    case Operator::SquareRoot: return from_double(std::sqrt(a), type);
    case Operator::IsNan: return std::isnan(a);
    case Operator::IsInfinite: return std::isinf(a);
    default: return compare(operation, a, b);
  }
}

Bits calculate_integers(Operator operation, bool is_signed, Bits a, Bits b) {
  const auto x = static_cast<std::int64_t>(a), y = static_cast<std::int64_t>(b);
  switch (operation) {
    case Operator::Add: return a + b;
    case Operator::Subtract: return a - b;
    case Operator::Multiply: return a * b;
    // The host would trap on the smallest number over -1.
    case Operator::Divide: return !is_signed ? a / b : y == -1 ? -a : static_cast<Bits>(x / y);
    case Operator::Remainder: return !is_signed ? a % b : y == -1 ? 0 : static_cast<Bits>(x % y);
    case Operator::ShiftLeft: return a << b;
    case Operator::ShiftRight: return is_signed ? static_cast<Bits>(x >> b) : a >> b;
    case Operator::BitAnd: return a & b;
    case Operator::BitOr: return a | b;
    case Operator::BitXor: return a ^ b;
    case Operator::Min: return (is_signed ? x < y : a < b) ? a : b;
    case Operator::Max: return (is_signed ? x < y : a < b) ? b : a;
    case Operator::Negate: return -a;
    case Operator::Complement: return ~a;
    case Operator::Abs: return is_signed && x < 0 ? -a : a;
    case Operator::CountBits: return std::popcount(a);
    default: return is_signed ? compare(operation, x, y) : compare(operation, a, b);
  }
}

}  // namespace

Bits widen(Bits bits, unsigned width, bool is_signed) {
  const unsigned spare = 64 - width;
  if (is_signed) return static_cast<Bits>(static_cast<std::int64_t>(bits << spare) >> spare);
  return bits << spare >> spare;
}

Bits widen(Bits bits, Type type) { return widen(bits, type->size * 8, type->kind == Kind::Signed); }

double to_double(Bits bits, Type type) {
  if (type->kind == Kind::Signed) return static_cast<double>(static_cast<std::int64_t>(bits));
  if (type->kind != Kind::Float) return static_cast<double>(bits);
  if (type->size == 2) return ptx::half_to_double(static_cast<std::uint16_t>(bits));
  if (type->size == 4) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  return std::bit_cast<double>(bits);
}

Bits from_double(double value, Type type) {
  if (type->size == 2) return ptx::double_to_half(value);
  if (type->size == 4) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  return std::bit_cast<Bits>(value);
}

bool is_nonzero(Bits bits, Type type) {
  return type->kind == Kind::Float ? to_double(bits, type) != 0 : bits != 0;
}

Bits convert(Bits bits, Type from, Type to) {
  if (to->kind == Kind::Bool) return is_nonzero(bits, from);
  if (to->kind != Kind::Float) {
    return from->kind == Kind::Float ? saturate(to_double(bits, from), to) : widen(bits, to);
  }
  if (from->kind != Kind::Float && to->size == 4) {
    // By way of a double, 64 bits would be rounded twice.
    const float value = from->kind == Kind::Signed
                            ? static_cast<float>(static_cast<std::int64_t>(bits))
                            : static_cast<float>(bits);
    return std::bit_cast<std::uint32_t>(value);
  }
  return from_double(to_double(bits, from), to);
}

Bits calculate(Operator operation, Type type, Bits a, Bits b) {
  if (type->kind == Kind::Float) {
    return calculate_floats(operation, type, to_double(a, type), to_double(b, type));
  }
  return widen(calculate_integers(operation, type->kind == Kind::Signed, a, b), type);
}

}  // namespace warpbox::debug::expr
