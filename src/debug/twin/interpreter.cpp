#include "debug/twin/interpreter.h"

#include "machine/warp/control_flow.h"
#include "machine/warp/registers.h"

namespace warpbox::debug {
namespace {

using machine::write_lane;
using ptx::Op;
using Wait = TwinGroup::Wait;

std::uint64_t special_in_lane(const Turn& turn, ptx::SpecialRegister which, unsigned lane) {
  using enum ptx::SpecialRegister;
  const TwinLaunch& launch = turn.around.launch;
  const machine::WarpId& id = turn.warp.id;
  const machine::Frame& frame = turn.group().frames.back();
  const std::size_t thread = id.warp * kWarpSize + lane;
  switch (which) {
    case ThreadX: return launch.thread_index[0][thread];
    case ThreadY: return launch.thread_index[1][thread];
    case ThreadZ: return launch.thread_index[2][thread];
    case BlockX: return turn.warp.block_index.x;
    case BlockY: return turn.warp.block_index.y;
    case BlockZ: return turn.warp.block_index.z;
    case LaneId: return lane;
    case SmId: return id.sm;
    case WarpId: {
      const Occupancy& fit = launch.real.occupancy;
      const unsigned slot = turn.around.is_timed ? id.block_slot % fit.blocks_per_sm : 0;
      return slot * fit.warps_per_block + id.warp;
    }
    default:
      return ptx::local_address(frame.local, launch.program.functions[frame.function].local_bytes);
  }
}

void read_special(Turn& turn) {
  const ptx::Instruction& instruction = turn.instruction();
  const auto which = static_cast<ptx::SpecialRegister>(instruction.variant);
  for (const unsigned lane : EachLane{turn.group().lanes}) {
    write_lane(turn.registers, instruction.dst[0], lane, special_in_lane(turn, which, lane));
  }
}

// A line is entered again when its first statement comes round, as in `while (more) step();`.
void start_statement(Turn& turn) {
  TwinWarp& warp = turn.warp;
  const ptx::Instruction& mark = turn.instruction();
  const std::uint32_t line = turn.around.info.statements[mark.target].location.line;
  const auto* tables = turn.registers.row<std::uint64_t>(mark.src[0]);
  Activation& activation = warp.activations[turn.group().frames.size() - 1];
  LaneMask entering = 0;
  for (const unsigned lane : EachLane{turn.group().lanes}) {
    activation.statement[lane] = mark.target;
    if (activation.line[lane] == line && activation.first_statement[lane] != mark.target) continue;
    entering |= 1U << lane;
    activation.line[lane] = line;
    activation.first_statement[lane] = mark.target;
    activation.table[lane] = tables[lane];
    ++warp.lines_entered[lane];
  }
  activation.stopped &= ~entering;
  ++turn.group().pc;
  warp.halt = turn.around.listener.at_statement(warp, mark.target, entering);
}

// Lanes that call another function than the first lane's stay behind.
std::optional<std::uint32_t> callee_through_pointer(Turn& turn, const ptx::Call& site) {
  const auto* addresses = turn.registers.row<std::uint64_t>(turn.instruction().src[0]);
  const std::uint64_t address = addresses[std::countr_zero(turn.group().lanes)];
  LaneMask same = 0;
  for (const unsigned lane : EachLane{turn.group().lanes}) {
    if (addresses[lane] == address) same |= 1U << lane;
  }
  keep_lanes(turn.warp, 0, same);
  const TwinLaunch& launch = turn.around.launch;
  for (const std::uint32_t index : launch.kernel.functions) {
    const ptx::Function& function = launch.program.functions[index];
    if (ptx::kFunctionWindow + function.number == address && !function.is_kernel &&
        function.parameters.size() == site.arguments.size()) {
      return index;
    }
  }
  return std::nullopt;
}

void call_function(Turn& turn) {
  const TwinLaunch& launch = turn.around.launch;
  const ptx::Call& site = launch.program.calls[turn.instruction().target];
  const auto index = site.indirect ? callee_through_pointer(turn, site) : site.function;
  TwinGroup& group = turn.group();
  const machine::Frame& outer = group.frames.back();
  const machine::Frame frame = machine::frame_after(outer, launch.program.functions[outer.function],
                                                    index.value_or(0), group.pc);
  const ptx::Function& callee = launch.program.functions[frame.function];
  // The real warp traps here too.
  if (!index || group.frames.size() > machine::kMaxCallDepth ||
      frame.local + callee.local_bytes > ptx::kMaxLocalBytes) {
    group.wait = Wait::Machine;
    return;
  }
  const TwinGroup caller{.lanes = group.lanes, .frames = {outer}};
  enter_function(turn.warp, group, frame, callee);
  machine::copy_rows(registers_of(turn.warp, caller, launch.constants), site.arguments,
                     registers_of(turn.warp, group, launch.constants), callee.parameters);
}

void leave_function(Turn& turn) {
  TwinGroup& group = turn.group();
  const LaneMask lanes = group.lanes;
  if (turn.instruction().op == Op::Exit || group.frames.size() == 1) {
    remove_lanes(turn.warp, lanes);
  } else {
    const ptx::Program& program = turn.around.launch.program;
    const machine::Frame frame = group.frames.back();
    group.frames.pop_back();
    group.pc = frame.call_pc + 1;
    machine::copy_rows(
        registers_of(turn.warp, {.lanes = lanes, .frames = {frame}}, turn.around.launch.constants),
        program.functions[frame.function].results,
        registers_of(turn.warp, group, turn.around.launch.constants),
        program.calls[program.code[frame.call_pc].target].results);
  }
  turn.warp.halt = turn.around.listener.after_return(turn.warp, lanes);
}

void transfer_control(Turn& turn) {
  const ptx::Instruction& instruction = turn.instruction();
  if (instruction.guarded) {
    const LaneMask lanes = turn.group().lanes;
    const LaneMask taken = lanes & machine::read_predicate(turn.registers, instruction.guard);
    if (taken != 0) keep_lanes(turn.warp, 0, taken);
    if (taken != lanes) ++(taken == 0 ? turn.group() : turn.warp.groups.back()).pc;
    if (taken == 0) return;
  }
  switch (instruction.op) {
    case Op::Branch: turn.group().pc = instruction.target; break;
    case Op::Call: call_function(turn); break;
    case Op::Return:
    case Op::Exit: leave_function(turn); break;
    case Op::Barrier: turn.group().wait = Wait::Barrier; break;
    case Op::WarpSync: turn.group().wait = Wait::WarpSync; break;
    case Op::Trap: turn.group().wait = Wait::Machine; break;
    default: lose_lanes(turn.warp, turn.group().lanes);
  }
}

// Returns whether all the group's lanes go on together.
bool go_on_with(Turn& turn, LaneMask done) {
  const bool all = done == turn.group().lanes;
  if (done != 0) keep_lanes(turn.warp, 0, done);
  if (!all) (done == 0 ? turn.group() : turn.warp.groups.back()).wait = Wait::Machine;
  if (done != 0) ++turn.group().pc;
  return all;
}

// Returns whether the same group goes on.
bool execute_one(Turn& turn, const ptx::Instruction& instruction) {
  switch (instruction.op) {
    case Op::Arithmetic:
      if (turn.around.launch.fuses) {
        compute_as_if_fused(turn);
      } else {
        instruction.handler(instruction, turn.registers);
      }
      break;
    case Op::Load:
    case Op::Store:
    case Op::Atomic: return go_on_with(turn, access_memory(turn));
    case Op::Special:
    case Op::Service:
      if (machine::gets_answer(instruction)) return go_on_with(turn, take_answer(turn));
      read_special(turn);
      break;
    case Op::Statement: start_statement(turn); return true;
    case Op::Fence:
    case Op::Sleep: break;
    default: transfer_control(turn); return false;
  }
  ++turn.group().pc;
  return true;
}

void run_first_group(TwinWarp& warp, const Surroundings& around) {
  Turn turn{warp, around, registers_of(warp, warp.groups[0], around.launch.constants)};
  do {
    if (warp.is_scrutinised && (warp.halt = around.listener.before_instruction(warp))) return;
    ++warp.instructions;
    if (!execute_one(turn, turn.instruction())) return;
  } while (!warp.halt && (warp.groups.size() == 1 || turn.instruction().op != Op::Statement));
}

// Lanes wait before a statement for those that are behind them in the source, so that they meet
// again as on the machine. They go ahead only if their events show that the real lanes did.
bool choose_group(TwinWarp& warp, const Surroundings& around) {
  if (warp.groups.size() == 1) return warp.groups[0].wait == Wait::None;
  sort_groups(warp);
  const auto choose = [&](TwinGroup& group) {
    std::swap(group, warp.groups[0]);
    return true;
  };
  LaneMask with_events = warp.about_to_write();
  for (const auto& event : warp.events) with_events |= event->open_lanes;
  bool all_may_go = !around.is_timed || around.must_catch_up;
  for (TwinGroup& group : warp.groups) {
    if ((group.lanes & with_events) == 0) continue;
    if (group.wait == Wait::None && warp.is_busy) return choose(group);
    all_may_go |= group.wait == Wait::WarpSync;
  }
  bool is_first = true;
  for (TwinGroup& group : warp.groups) {
    const bool is_at_statement = around.launch.program.code[group.pc].op == Op::Statement;
    const bool may_go =
        is_first || all_may_go || !is_at_statement || (group.lanes & with_events) != 0;
    if (group.wait == Wait::None && may_go) return choose(group);
    is_first &= group.wait == Wait::Barrier || group.wait == Wait::WarpSync;
  }
  return false;
}

}  // namespace

TwinWarp start_twin(const TwinLaunch& launch, const machine::WarpId& id) {
  const unsigned threads = std::min(kWarpSize, launch.real.threads_per_block - id.warp * kWarpSize);
  TwinWarp warp{.id = id, .block_index = launch.real.config.grid.coordinates(id.block)};
  warp.born = warp.alive = machine::kAllLanes >> (kWarpSize - threads);
  enter_function(warp, warp.groups.emplace_back(TwinGroup{.lanes = warp.born}),
                 {.function = launch.kernel.function},
                 launch.program.functions[launch.kernel.function]);
  return warp;
}

bool advance(TwinWarp& warp, const Surroundings& around, std::uint64_t most_instructions) {
  const std::uint64_t end = warp.instructions + most_instructions;
  for (TwinGroup& group : warp.groups) {
    if (group.wait == Wait::Machine) group.wait = Wait::None;
  }
  while (!warp.halt) {
    if (hold_meetings(warp, around.launch)) continue;
    if (!choose_group(warp, around)) break;
    if (warp.instructions >= end) {
      warp.is_busy = true;
      return false;
    }
    run_first_group(warp, around);
  }
  warp.is_busy = false;
  return true;
}

}  // namespace warpbox::debug
