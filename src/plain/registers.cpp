#include "plain/registers.h"

#include "machine/warp/registers.h"

namespace warpbox::plain {
namespace {

std::uint64_t cut_to_fit(ptx::Operand row, std::uint64_t bits) {
  if (row.bank == ptx::Bank::Predicate) return bits & 1;
  return row.wide ? bits : static_cast<std::uint32_t>(bits);
}

std::size_t place_of(const State& state, const Thread& thread, ptx::Operand row) {
  const Frame& frame = thread.frames.back();
  return frame.registers + register_index(state.program().functions[frame.function], row);
}

}  // namespace

Value read(const State& state, const Thread& thread, ptx::Operand row) {
  if (row.bank != ptx::Bank::Constant) return thread.registers[place_of(state, thread, row)];
  return {.bits = machine::read_lane({.banks = {state.setup.program.constants.data()}}, row, 0)};
}

void write(const State& state, Thread& thread, ptx::Operand row, Value value) {
  value.bits = cut_to_fit(row, value.bits);
  thread.registers[place_of(state, thread, row)] = value;
}

Operands read_operands(const State& state, const Thread& thread,
                       const ptx::Instruction& instruction) {
  Operands operands;
  for (unsigned i = 0; i < instruction.src_count; ++i) {
    operands[i] = read(state, thread, instruction.src[i]);
  }
  return operands;
}

void write_results(const State& state, Thread& thread, const ptx::Instruction& instruction,
                   const Results& results) {
  for (unsigned i = 0; i < instruction.dst_count; ++i) {
    write(state, thread, instruction.dst[i], {.bits = results[i]});
  }
}

Results compute(State& state, ThreadIndex index, const ptx::Instruction& instruction,
                const Operands& operands) {
  ptx::Lanes lanes{.banks = {state.setup.program.constants.data(), state.scratch[0].data(),
                             state.scratch[1].data(), state.scratch[2].data()},
                   .active = 1};
  for (unsigned i = 0; i < instruction.src_count; ++i) {
    if (instruction.src[i].bank == ptx::Bank::Constant) continue;
    machine::write_lane(lanes, instruction.src[i], 0, operands[i].bits);
  }
  instruction.handler(instruction, lanes);
  if (lanes.divided_by_zero != 0) {
    state.raise(machine::FaultKind::DivisionByZero, index,
                static_cast<std::uint32_t>(&instruction - state.program().code.data()));
  }
  Results results{};
  for (unsigned i = 0; i < instruction.dst_count; ++i) {
    results[i] = machine::read_lane(lanes, instruction.dst[i], 0);
  }
  return results;
}

void complete(Thread& thread, std::size_t place, const Results& results) {
  const ptx::Instruction& instruction = *thread.in_flight[place].instruction;
  const std::uint64_t number = thread.in_flight[place].number;
  thread.in_flight.erase(thread.in_flight.begin() + static_cast<std::ptrdiff_t>(place));
  if (instruction.dst_count == 0) return;
  const auto fill = [&](Value& value) {
    if (value.awaits != number) return;
    value = {.bits = cut_to_fit(instruction.dst[value.result], results[value.result])};
  };
  for (Value& value : thread.registers) fill(value);
  for (InFlight& later : thread.in_flight) {
    for (Value& value : later.operands) fill(value);
  }
}

}  // namespace warpbox::plain
