// Half-precision floats: a sign, five bits of exponent and ten of fraction.
#pragma once

#include <cstdint>

#include "ptx/alu/formula.h"

namespace warpbox::ptx {

double half_to_double(std::uint16_t half);
/// A NaN becomes 0x7fff, as on a GPU.
std::uint16_t double_to_half(double value, Rounding rounding = Rounding::Nearest);

/// Rounds to a whole number.
double round_to_whole(double value, Rounding rounding);

}  // namespace warpbox::ptx
