#include "machine/warp/execute.h"

#include <algorithm>
#include <utility>

#include "machine/memory/global_access.h"
#include "machine/memory/memory_access.h"
#include "machine/timing/warp_scheduler.h"
#include "machine/warp/barrier.h"
#include "machine/warp/control_flow.h"
#include "machine/warp/special_registers.h"
#include "machine/warp/warp_sync.h"

namespace warpbox::machine {
namespace {

using ptx::Op;

// PTX allows a sleep to be cut to this.
constexpr std::uint64_t kLongestSleepNanoseconds = 1'000'000;

// Pauses the warp unless memory has filled all of `entries`.
bool stalls_on(Issue& issue, Scoreboard entries) {
  Warp& warp = issue.warp;
  if ((entries & warp.unserved) != 0) {
    warp.awaited = entries;
    issue.sm.awaiting.push_back(&warp);
    pause(issue, WarpState::Memory, kNever);
    return true;
  }
  warp.pending &= ~entries;
  const std::uint64_t ready = warp.ready_time(entries);
  if (ready > issue.now) pause(issue, WarpState::Memory, ready);
  return ready > issue.now;
}

void note_division_by_zero(Issue& issue) {
  const LaneMask lanes = std::exchange(issue.lanes.divided_by_zero, 0);
  raise(issue.sm, FaultKind::DivisionByZero, issue.position(std::countr_zero(lanes)), issue.now,
        std::popcount(lanes));
}

void sleep(Issue& issue) {
  const std::uint64_t asked =
      read_lane(issue.lanes, issue.instruction().src[0], std::countr_zero(issue.lanes.active));
  const std::uint64_t cycles =
      std::min(asked, kLongestSleepNanoseconds) * issue.launch().profile->clock_mhz / 1000;
  pause(issue, WarpState::Sleeping, issue.now + cycles);
}

// For instructions after which all lanes go on to the next one.
void execute_in_line(Issue& issue, const ptx::Instruction& instruction) {
  switch (instruction.op) {
    case Op::Load:
    case Op::Store:
    case Op::Atomic: return access_memory(issue);
    case Op::Special: return read_special_register(issue);
    case Op::Fence: return fence(issue);
    case Op::Service: return request_service(issue);
    case Op::Sleep: return sleep(issue);
    default:
      instruction.handler(instruction, issue.lanes);
      if (issue.lanes.divided_by_zero != 0) note_division_by_zero(issue);
  }
}

// For instructions that move the running group themselves.
void execute_control(Issue& issue, Op op, LaneMask enabled) {
  if (op == Op::Branch) return branch(issue, enabled);
  if (enabled != issue.lanes.active) {
    ++split(issue.warp, 0, issue.lanes.active & ~enabled).pc;
    issue.lanes.active = enabled;
    issue.lanes.whole_row = false;
  }
  switch (op) {
    case Op::Call: return call(issue);
    case Op::Return: return return_from_call(issue);
    case Op::Exit: return exit_lanes(issue);
    case Op::Barrier: return arrive_at_barrier(issue);
    case Op::WarpSync: return arrive_at_warp_sync(issue);
    default: return trap(issue, FaultKind::Trap);
  }
}

bool is_control(Op op) {
  return op == Op::Branch || op == Op::Call || op == Op::Return || op == Op::Exit ||
         op == Op::Barrier || op == Op::WarpSync || op == Op::Trap || op == Op::Unsupported;
}

// Executes anything but plain arithmetic. True if the same group goes on to the next instruction.
bool execute(Issue& issue) {
  const ptx::Instruction& instruction = issue.instruction();
  const LaneMask all = issue.lanes.active;
  const LaneMask enabled =
      instruction.guarded ? all & read_predicate(issue.lanes, instruction.guard) : all;
  if (enabled == 0) return true;
  if (is_control(instruction.op)) {
    issue.warp.groups[0].pc = issue.pc;
    execute_control(issue, instruction.op, enabled);
    return false;
  }
  const bool whole_row = issue.lanes.whole_row;
  issue.lanes.active = enabled;
  issue.lanes.whole_row = whole_row && enabled == all;
  execute_in_line(issue, instruction);
  issue.lanes.active = all;
  issue.lanes.whole_row = whole_row;
  return true;
}

}  // namespace

// This is the hottest loop, so plain arithmetic does no bookkeeping. `issue` catches up only when
// something needs to know the time.
IssueCost run_group(Issue& issue) {
  Warp& warp = issue.warp;
  const LaunchContext& launch = issue.launch();
  const Step* const steps = launch.steps;
  const Step* const first = steps + warp.groups[0].pc;
  const Step* const join = warp.join_pc != kNoJoin ? steps + warp.join_pc : nullptr;
  point_at(issue.lanes, warp, warp.groups[0], launch.constants);

  const Step *next = first, *timed = first;
  const auto catch_up = [&] {
    if (next == timed) return;
    issue.now += next->before.cycles - std::exchange(timed, next)->before.cycles;
    issue.at = next - 1;
    issue.pc = issue.at->before.instructions;
  };
  bool moved = false;
  do {
    if (const Scoreboard needed = next->touches & warp.pending) {
      catch_up();
      if (stalls_on(issue, needed)) break;
    }
    const Step& step = *next++;
    if (step.handler != nullptr) {
      step.handler(*step.instruction, issue.lanes);
      if (issue.lanes.divided_by_zero == 0) continue;
      catch_up();
      note_division_by_zero(issue);
      continue;
    }
    catch_up();
    moved = !execute(issue);
    if (moved || warp.state != WarpState::Running) break;
  } while (next != join);
  catch_up();

  if (!moved) warp.groups[0].pc = next->before.instructions;
  if (launch.count_lines) {
    for (const Step* step = first; step != next; ++step) ++issue.sm.costs[step - steps].executions;
  }
  return next->before - first->before;
}

}  // namespace warpbox::machine
