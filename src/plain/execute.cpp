#include "plain/execute.h"

#include <algorithm>

#include "machine/warp/control_flow.h"
#include "plain/meetings.h"
#include "plain/observers.h"
#include "plain/ordering.h"
#include "plain/registers.h"
#include "plain/serve.h"
#include "ptx/addresses.h"

namespace warpbox::plain {
namespace {

using ptx::SpecialRegister;

/// There is no time here, but a loop that watches the clock has to end.
constexpr std::uint64_t kCyclesPerLookAtClock = 10'000;

/// One instruction of one thread.
struct Turn {
  State& state;
  ThreadIndex index;
  Thread& thread;
  const ptx::Instruction& instruction;
};

/// Nothing, if the thread goes straight on.
using Outcome = std::optional<Pause>;

void push_frame(const State& state, Thread& thread, Frame frame) {
  const ptx::Function& function = state.program().functions[frame.function];
  frame.registers = static_cast<std::uint32_t>(thread.registers.size());
  thread.frames.push_back(frame);
  thread.registers.resize(frame.registers + register_count(function));
  thread.stack.resize(
      std::max<std::size_t>(thread.stack.size(), frame.local + function.local_bytes));
  thread.pc = function.entry;
}

Outcome wait_for_memory(const Turn& turn) {
  turn.thread.wait = Wait::Memory;
  return Pause::Waits;
}

void put_in_flight(const Turn& turn, const Operands& operands) {
  Thread& thread = turn.thread;
  thread.in_flight.push_back({.instruction = &turn.instruction,
                              .number = thread.executed,
                              .operands = operands,
                              .phase = thread.phase});
  for (std::uint8_t i = 0; i < turn.instruction.dst_count; ++i) {
    write(turn.state, thread, turn.instruction.dst[i], {.awaits = thread.executed, .result = i});
  }
  ++thread.pc;
}

Outcome issue(const Turn& turn) {
  put_in_flight(turn, read_operands(turn.state, turn.thread, turn.instruction));
  finish_private_work(turn.state, turn.index);
  return Pause::Issued;
}

Outcome do_arithmetic(const Turn& turn) {
  const Operands operands = read_operands(turn.state, turn.thread, turn.instruction);
  if (std::ranges::all_of(operands, &Value::known)) {
    write_results(turn.state, turn.thread, turn.instruction,
                  compute(turn.state, turn.index, turn.instruction, operands));
    ++turn.thread.pc;
  } else {
    put_in_flight(turn, operands);
  }
  return std::nullopt;
}

std::uint64_t special_value(const Turn& turn, SpecialRegister which) {
  const machine::Launch& launch = turn.state.launch();
  const machine::Position at = turn.state.position(turn.index, 0);
  const Dim3 thread = launch.config.block.coordinates(turn.index % launch.threads_per_block);
  const Dim3 block = launch.config.grid.coordinates(at.who.block);
  const Frame& frame = turn.thread.frames.back();
  switch (which) {
    case SpecialRegister::ThreadX: return thread.x;
    case SpecialRegister::ThreadY: return thread.y;
    case SpecialRegister::ThreadZ: return thread.z;
    case SpecialRegister::BlockX: return block.x;
    case SpecialRegister::BlockY: return block.y;
    case SpecialRegister::BlockZ: return block.z;
    case SpecialRegister::LaneId: return at.lane;
    case SpecialRegister::WarpId: return at.who.warp;
    case SpecialRegister::SmId: return at.who.sm;
    case SpecialRegister::LocalFrame:
      return ptx::local_address(frame.local, launch.program->functions[frame.function].local_bytes);
    default: return turn.thread.clock += kCyclesPerLookAtClock;
  }
}

Outcome read_special(const Turn& turn) {
  const auto which = static_cast<SpecialRegister>(turn.instruction.variant);
  if (which == SpecialRegister::ActiveMask) return issue(turn);
  turn.state.asked_where_or_when |=
      which == SpecialRegister::Clock || which == SpecialRegister::GlobalTimer ||
      which == SpecialRegister::SmId || which == SpecialRegister::WarpId;
  const std::uint64_t value = special_value(turn, which);
  if (machine::gets_answer(turn.instruction)) {
    tell_answer(turn.state, turn.index, turn.instruction, value);
  }
  write_results(turn.state, turn.thread, turn.instruction, {value});
  ++turn.thread.pc;
  return std::nullopt;
}

Outcome fence(const Turn& turn) {
  if (turn.instruction.scope != ptx::Scope::Block) return issue(turn);
  if (!has_only_posted_writes(turn.thread)) return wait_for_memory(turn);
  for (InFlight& write : turn.thread.in_flight) write.fenced = true;
  announce_in_flight(turn.state, turn.index);
  tell_fence(turn.state, turn.index, ptx::Scope::Block);
  ++turn.thread.pc;
  return std::nullopt;
}

Outcome branch(const Turn& turn) {
  const std::uint32_t from = std::exchange(turn.thread.pc, turn.instruction.target);
  return turn.instruction.target <= from ? Outcome(Pause::LoopedBack) : std::nullopt;
}

std::optional<std::uint32_t> callee_of(const State& state, const Thread& thread,
                                       const ptx::Instruction& call) {
  const ptx::Call& site = state.program().calls[call.target];
  if (!site.indirect) return site.function;
  return machine::function_at(state.launch(), site, read(state, thread, call.src[0]).bits);
}

std::vector<Value> read_rows(const Turn& turn, const std::vector<ptx::Operand>& rows) {
  std::vector<Value> values;
  values.reserve(rows.size());
  for (const ptx::Operand row : rows) values.push_back(read(turn.state, turn.thread, row));
  return values;
}

void write_rows(const Turn& turn, const std::vector<ptx::Operand>& rows,
                const std::vector<Value>& values) {
  for (std::size_t i = 0; i < std::min(rows.size(), values.size()); ++i) {
    write(turn.state, turn.thread, rows[i], values[i]);
  }
}

// A call that fails becomes a request, which traps when it is served.
Outcome call(const Turn& turn) {
  const ptx::Program& program = turn.state.program();
  Thread& thread = turn.thread;
  if (!read(turn.state, thread, turn.instruction.src[0]).known()) return wait_for_memory(turn);
  const std::optional<std::uint32_t> callee = callee_of(turn.state, thread, turn.instruction);
  if (!callee) return issue(turn);
  const ptx::Function& function = program.functions[*callee];
  const Frame& outer = thread.frames.back();
  const std::uint32_t local = outer.local + program.functions[outer.function].local_bytes;
  if (thread.frames.size() > machine::kMaxCallDepth ||
      local + function.local_bytes > ptx::kMaxLocalBytes) {
    return issue(turn);
  }
  const std::vector<Value> arguments =
      read_rows(turn, program.calls[turn.instruction.target].arguments);
  push_frame(turn.state, thread, {.function = *callee, .call_pc = thread.pc, .local = local});
  write_rows(turn, function.parameters, arguments);
  return Pause::LoopedBack;  // Recursion is a loop too.
}

// Shuffles and votes order no memory, so they only need their operands.
bool can_arrive(const Turn& turn) {
  if (turn.instruction.op != Op::WarpSync) return has_only_posted_writes(turn.thread);
  if (turn.instruction.is_syncwarp()) return turn.thread.in_flight.empty();
  return std::ranges::all_of(read_operands(turn.state, turn.thread, turn.instruction),
                             &Value::known);
}

Outcome arrive(const Turn& turn, Wait where) {
  if (!can_arrive(turn)) return wait_for_memory(turn);
  arrive_at(turn.state, turn.index, where);
  return Pause::Waits;
}

Outcome return_from_call(const Turn& turn) {
  const ptx::Program& program = turn.state.program();
  Thread& thread = turn.thread;
  if (thread.frames.size() == 1) return arrive(turn, Wait::Exited);
  const Frame frame = thread.frames.back();
  const std::vector<Value> results = read_rows(turn, program.functions[frame.function].results);
  thread.frames.pop_back();
  thread.registers.resize(frame.registers);
  thread.pc = frame.call_pc + 1;
  write_rows(turn, program.calls[program.code[frame.call_pc].target].results, results);
  return std::nullopt;
}

Outcome execute(const Turn& turn) {
  const ptx::Instruction& instruction = turn.instruction;
  if (is_held_up(turn.thread)) return wait_for_memory(turn);
  if (instruction.guarded) {
    const Value guard = read(turn.state, turn.thread, instruction.guard);
    if (!guard.known()) return wait_for_memory(turn);
    if (!is_true(guard, instruction.guard)) {
      ++turn.thread.pc;
      return std::nullopt;
    }
  }
  switch (instruction.op) {
    case Op::Arithmetic: return do_arithmetic(turn);
    case Op::Special: return read_special(turn);
    case Op::Fence: return fence(turn);
    case Op::Branch: return branch(turn);
    case Op::Call: return call(turn);
    case Op::Return: return return_from_call(turn);
    case Op::Exit: return arrive(turn, Wait::Exited);
    case Op::Barrier: return arrive(turn, Wait::Barrier);
    case Op::WarpSync: return arrive(turn, Wait::WarpSync);
    case Op::Sleep: ++turn.thread.pc; return std::nullopt;
    default: return issue(turn);
  }
}

}  // namespace

Pause run(State& state, ThreadIndex index) {
  Thread& thread = state.edit_thread(index);
  if (thread.frames.empty())
    push_frame(state, thread, {.function = state.launch().kernel->function});
  for (;;) {
    ++thread.executed;
    ++state.work;
    const Outcome outcome = execute({.state = state,
                                     .index = index,
                                     .thread = thread,
                                     .instruction = state.program().code[thread.pc]});
    // It will try that instruction again, and its number must not depend on how often.
    if (thread.wait == Wait::Memory) {
      --thread.executed;
    } else {
      ++state.totals.instructions;
    }
    if (outcome) return *outcome;
  }
}

machine::FaultKind fault_of_trap(const State& state, const Thread& thread,
                                 const ptx::Instruction& instruction) {
  if (instruction.op != Op::Call) return machine::FaultKind::Trap;
  return callee_of(state, thread, instruction) ? machine::FaultKind::StackOverflow
                                               : machine::FaultKind::BadCall;
}

}  // namespace warpbox::plain
