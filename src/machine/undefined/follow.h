// Following an undefined value, by lane and bit, to where it matters.
//
// Memory that nothing has written gives one, as do an unset variable and a shuffle from a lane that
// takes no part. That alone is no mistake: the spare threads at the edge of a tile compute with
// whatever is there, and nobody uses their results. So the value is marked, and so is whatever is
// computed from it. It is a fault only when it is given to an atomic, printed or used as an
// address, or decides whether a store, a print or a meeting of threads happens.
//
// Under `check`, registers, stacks and what they put into shared memory are always followed. Loads
// of unwritten shared and global memory are only in a run that has GlobalMarks, on one host thread.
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

/// All the bits of a row with this number.
inline std::uint64_t bits_of_row(std::uint32_t row) {
  return row % 3 == 2 ? ~std::uint64_t{0} : row % 3 == 1 ? ~std::uint32_t{0} : 1;
}

/// One lane's inputs of an arithmetic instruction.
std::array<std::uint64_t, 4> inputs_of(const ptx::Instruction& instruction, const ptx::Lanes& lanes,
                                       unsigned lane);

/// Before each instruction of a warp that has an undefined value, and each that may make one.
void follow_undefined(Issue& issue);
/// For the arguments of a call, and for its results.
void copy_undefined(Warp& warp, LaneMask lanes, const Frame& from,
                    std::span<const ptx::Operand> sources, const Frame& to,
                    std::span<const ptx::Operand> destinations);

/// The marks of one of the instruction's operands, in the lanes that issue it.
Undefined marks_of(const Issue& issue, ptx::Operand operand);
/// Raises a fault if any of the value is undefined.
void use_undefined(Issue& issue, const Undefined& value, UndefinedUse how);

}  // namespace warpbox::machine
