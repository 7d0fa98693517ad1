// Following an undefined value, lane by lane, to where it matters.
//
// A shuffle from a lane that takes no part gives one. That alone is no mistake: a reduction over
// part of a warp does it in lanes whose results nobody uses. So the value is marked, and so is
// whatever is computed from it, in registers, on the stack and in shared memory. It is a fault only
// when it is stored in global memory, given to an atomic, printed or used as an address, or decides
// whether a store, a print or a meeting of threads happens.
//
// Marks change no value and no time, and a warp that has none runs none of this.
#pragma once

#include <span>

#include "machine/issue.h"

namespace warpbox::machine {

/// An operand's row in `UndefinedValues::registers`. Constants have row 0, which is never set.
inline std::uint32_t row_number(const Frame& frame, ptx::Operand operand) {
  switch (operand.bank) {
    case ptx::Bank::Narrow: return (frame.narrow + operand.offset) / ptx::kNarrowRowBytes * 3 + 1;
    case ptx::Bank::Wide: return (frame.wide + operand.offset) / ptx::kWideRowBytes * 3 + 2;
    case ptx::Bank::Predicate:
      return (frame.predicates + operand.offset) / ptx::kPredicateBytes * 3 + 3;
    default: return 0;
  }
}

/// For each source of an arithmetic instruction, the lanes in which it is undefined.
using UndefinedSources = std::array<LaneMask, 4>;
/// Leaves only the lanes in which a source affects the result. The arm that a select does not take
/// does not, nor its condition where the arms are equal, nor a factor beside a zero.
void drop_ignored(const ptx::Instruction& instruction, const ptx::Lanes& lanes,
                  UndefinedSources& sources);

/// Before each instruction of a warp that has an undefined value.
void follow_undefined(Issue& issue);
/// For the arguments of a call, and for its results.
void copy_undefined(Warp& warp, LaneMask lanes, const Frame& from,
                    std::span<const ptx::Operand> sources, const Frame& to,
                    std::span<const ptx::Operand> destinations);

}  // namespace warpbox::machine
