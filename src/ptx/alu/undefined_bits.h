// Which bits of a result are undefined, given those of the inputs: MemorySanitizer's rules.
//
// Bits that are only moved, masked or chosen keep their state one by one. Any other formula makes
// all of its result undefined if one bit that it looks at is.
#pragma once

#include "ptx/alu/formula.h"

namespace warpbox::ptx {

std::uint64_t undefined_bits(const Formula& formula, const Inputs& values, const Inputs& undefined);

/// Whether the formula does no more than copy, cut, join or choose between its inputs.
bool only_carries(const Formula& formula);

}  // namespace warpbox::ptx
