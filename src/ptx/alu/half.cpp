#include "ptx/alu/half.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace warpbox::ptx {
namespace {

constexpr std::uint16_t kSign = 0x8000, kHalfInfinity = 0x7c00, kLargest = 0x7bff,
                        kHalfNan = 0x7fff;

}  // namespace

double half_to_double(std::uint16_t half) {
  const int exponent = half >> 10 & 31, fraction = half & 1023;
  double size = exponent == 0 ? fraction * 0x1p-24 : (1024 + fraction) * 0x1p-25 * (1U << exponent);
  if (exponent == 31) {
    size = fraction == 0 ? std::numeric_limits<double>::infinity()
                         : std::numeric_limits<double>::quiet_NaN();
  }
  return half & kSign ? -size : size;
}

std::uint16_t double_to_half(double value, Rounding rounding) {
  if (std::isnan(value)) return kHalfNan;
  const bool negative = std::signbit(value);
  const std::uint16_t sign = negative ? kSign : 0;
  if (std::isinf(value)) return sign | kHalfInfinity;
  // Count in units of the last place. A count that rounds up to 2048 carries into the exponent.
  const int exponent = std::fabs(value) < 0x1p-14 ? -14 : std::ilogb(value);
  const double units = std::fabs(round_to_whole(std::ldexp(value, 10 - exponent), rounding));
  const int bits = (exponent + 14) * 1024 + static_cast<int>(units);
  const bool outwards =
      rounding == Rounding::Nearest || rounding == (negative ? Rounding::Down : Rounding::Up);
  return sign | std::min<int>(bits, outwards ? kHalfInfinity : kLargest);
}

double round_to_whole(double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::Zero: return std::trunc(value);
    case Rounding::Down: return std::floor(value);
    case Rounding::Up: return std::ceil(value);
    default: return std::nearbyint(value);
  }
}

}  // namespace warpbox::ptx
