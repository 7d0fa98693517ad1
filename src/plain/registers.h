// A thread's registers, and arithmetic on them.
#pragma once

#include "plain/state.h"

namespace warpbox::plain {

using Operands = std::array<Value, 5>;
using Results = std::array<std::uint64_t, 4>;

/// Of the function that the thread is in. A predicate is not negated yet.
Value read(const State& state, const Thread& thread, ptx::Operand row);
void write(const State& state, Thread& thread, ptx::Operand row, Value value);
Operands read_operands(const State& state, const Thread& thread,
                       const ptx::Instruction& instruction);
void write_results(const State& state, Thread& thread, const ptx::Instruction& instruction,
                   const Results& results);

inline bool is_true(Value value, ptx::Operand predicate) {
  return ((value.bits & 1) != 0) != predicate.negated;
}

/// Runs an arithmetic instruction's handler, the same one that a whole warp uses.
Results compute(State& state, ThreadIndex index, const ptx::Instruction& instruction,
                const Operands& operands);

/// Takes an instruction out of flight, and hands its results to all that awaits them.
void complete(Thread& thread, std::size_t place, const Results& results);

}  // namespace warpbox::plain
