#include "machine/warp_scheduler.h"

#include <algorithm>
#include <utility>

#include "machine/barrier.h"
#include "machine/control_flow.h"
#include "machine/deadlock.h"
#include "machine/global_access.h"
#include "machine/memory_access.h"
#include "machine/special_registers.h"
#include "machine/warp_sync.h"

namespace warpbox::machine {
namespace {

using ptx::Op;

// A queue entry sorts by cycle and carries the warp's slot in its low bits.
constexpr unsigned kSlotBits = 8;
// A warp that never stalls still lets the others in after this many cycles.
constexpr std::uint64_t kLongestTurn = 256;
// PTX allows a sleep to be cut to this.
constexpr std::uint64_t kLongestSleepNanoseconds = 1'000'000;

std::uint64_t queue_entry(std::uint64_t cycle, std::uint32_t slot) {
  return cycle << kSlotBits | slot;
}

std::uint64_t next_turn(const WarpScheduler& scheduler) {
  return std::max(scheduler.head >> kSlotBits, scheduler.free_at);
}

WarpScheduler& scheduler_of(Sm& sm, const Warp& warp) { return sm.schedulers[warp.scheduler]; }

void record_span(Sm& sm, const Warp& warp, WarpState state, std::uint32_t pc, std::uint64_t start,
                 std::uint64_t end) {
  if (start >= end) return;
  const ptx::Program& program = *sm.launch->program;
  const std::uint32_t line = program.locations[program.code[pc].location].line;
  sm.log.add_span({warp.id.block, warp.id.warp, warp.slot, state, line, start, end});
}

// Books the time since the warp's last turn against whatever kept it.
void account_for_pause(Sm& sm, const Warp& warp, std::uint64_t start) {
  const std::uint64_t woke = std::max(warp.wakes_at, warp.paused_at),
                      waited = woke - warp.paused_at;
  Stalls& stalls = sm.stats.stalls;
  if (warp.state == WarpState::Memory) stalls.memory += waited;
  if (warp.state == WarpState::Barrier) stalls.barrier += waited;
  if (warp.state == WarpState::Sleeping) stalls.sleeping += waited;
  stalls.switched_out += start - woke;

  // Memory is waited for where its value is needed; a barrier or a sleep is behind the warp by now.
  const std::uint32_t pc = warp.state == WarpState::Memory ? warp.groups[0].pc : warp.last_pc;
  if (sm.launch->count_lines) sm.costs[pc].waited += waited;
  if (sm.launch->interests.warp_spans && sm.id == 0) {
    record_span(sm, warp, warp.state, pc, warp.paused_at, woke);
    record_span(sm, warp, WarpState::SwitchedOut, pc, woke, start);
  }
}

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

struct Tally {
  std::uint64_t instructions = 0, cycles = 0, busy = 0, dual = 0;
};

// Runs the first group until it pauses, branches or meets another. This is the hottest loop.
void run_group(Issue& issue, Tally& tally) {
  Warp& warp = issue.warp;
  const LaunchContext& launch = issue.launch();
  const Step* const steps = launch.steps;
  const ptx::Instruction* const code = launch.program->code.data();
  InstructionCost* const costs = launch.count_lines ? issue.sm.costs.data() : nullptr;
  const std::uint32_t join_pc = warp.join_pc;
  point_at(issue.lanes, warp, warp.groups[0], launch.constants);

  std::uint32_t pc = warp.groups[0].pc;
  bool moved = false;
  do {
    const Step& step = steps[pc];
    const Scoreboard needed = step.touches & warp.pending;
    if (needed != 0 && stalls_on(issue, needed)) break;
    ++tally.instructions;
    tally.cycles += step.cycles;
    tally.busy += step.busy;
    tally.dual += step.dual;
    issue.now += step.cycles;
    issue.pc = pc;
    if (costs != nullptr) ++costs[pc].executions;

    if (step.handler != nullptr) {
      step.handler(code[pc], issue.lanes);
      if (issue.lanes.divided_by_zero != 0) note_division_by_zero(issue);
      ++pc;
      continue;
    }
    moved = !execute(issue);
    if (moved) break;
    ++pc;
    if (warp.state != WarpState::Running) break;
  } while (pc != join_pc);
  if (!moved) warp.groups[0].pc = pc;
}

void take_turn(Sm& sm, WarpScheduler& scheduler, Warp& warp, std::uint64_t start) {
  account_for_pause(sm, warp, start);
  const std::uint32_t first_pc = warp.groups[0].pc;
  warp.state = WarpState::Running;
  warp.watch.ran = true;
  if (warp.watch.due && !warp.data_in_flight) watch_for_repeat(*sm.launch->program, warp);

  Issue issue{sm, warp, {}, first_pc, start, start};
  Tally tally;
  for (;;) {
    run_group(issue, tally);
    if (!regroup(warp) && !unblock(issue)) break;
    if (warp.state != WarpState::Running) break;
    if (issue.now - start >= kLongestTurn || tally.instructions >= 4 * kLongestTurn ||
        warp.turn_spent) {
      pause(issue, WarpState::SwitchedOut, issue.now);
      break;
    }
  }

  sm.stats.warp_instructions += tally.instructions;
  sm.stats.dual_issued += tally.dual;
  sm.stats.stalls.dependency += tally.cycles - tally.busy;
  if (sm.launch->interests.warp_spans && sm.id == 0) {
    record_span(sm, warp, WarpState::Running, first_pc, start, issue.now);
  }
  warp.paused_at = issue.now;
  warp.last_pc = issue.pc;
  scheduler.free_at = start + std::max<std::uint64_t>(tally.busy, 1);
  scheduler.queue[warp.queue_index] = queue_entry(warp.wakes_at, warp.slot);
  std::uint64_t head = scheduler.queue[0];
  for (const std::uint64_t entry : scheduler.queue) head = std::min(head, entry);
  scheduler.head = head;
}

WarpScheduler& earliest_scheduler(Sm& sm) {
  // The least of the packed values, with no branch for the host to mispredict.
  std::uint64_t earliest = ~std::uint64_t{0};
  std::uint32_t index = 0;
  for (const WarpScheduler& scheduler : sm.schedulers)
    earliest = std::min(earliest, queue_entry(next_turn(scheduler), index++));
  return sm.schedulers[earliest % (1U << kSlotBits)];
}

}  // namespace

void reset_schedulers(Sm& sm, std::size_t slots) {
  const std::size_t count = sm.launch->profile->schedulers_per_sm;
  sm.schedulers.resize(count);
  for (WarpScheduler& scheduler : sm.schedulers) {
    scheduler.head = queue_entry(kNever, 0);
    scheduler.queue.assign(slots / count + 1, scheduler.head);
    scheduler.free_at = 0;
  }
  for (std::size_t slot = 0; slot < slots; ++slot) {
    sm.warps[slot].scheduler = static_cast<std::uint32_t>(slot % count);
    sm.warps[slot].queue_index = static_cast<std::uint32_t>(slot / count);
  }
}

void run_epoch(Sm& sm, std::uint64_t end) {
  complete_requests(sm);
  start_arrivals(sm);
  while (!sm.fatal) {
    WarpScheduler& scheduler = earliest_scheduler(sm);
    sm.next_wake = next_turn(scheduler);
    if (sm.next_wake >= end) break;
    take_turn(sm, scheduler, sm.warps[scheduler.head % (1U << kSlotBits)], sm.next_wake);
  }
  release_due_stores(sm, end);
}

void run_alone(Sm& sm, Warp& warp, std::uint64_t start, std::uint64_t end) {
  while (!sm.fatal && !warp.turn_spent && warp.wakes_at < end) {
    take_turn(sm, scheduler_of(sm, warp), warp, std::max({start, warp.wakes_at, warp.paused_at}));
  }
}

void wake(Sm& sm, Warp& warp, std::uint64_t cycle) {
  warp.wakes_at = std::max(cycle, warp.paused_at);
  WarpScheduler& scheduler = scheduler_of(sm, warp);
  const std::uint64_t entry = queue_entry(warp.wakes_at, warp.slot);
  scheduler.queue[warp.queue_index] = entry;
  scheduler.head = std::min(scheduler.head, entry);
  sm.next_wake = std::min(sm.next_wake, next_turn(scheduler));
}

void complete_requests(Sm& sm) {
  if (!sm.queue.served) return;
  for (const Request& request : sm.queue.requests) {
    std::uint64_t done = request.not_before;
    for (std::uint32_t i = request.first_visit; i < request.end_visit; ++i) {
      // A hit on a line that is still on its way waits for the load that asked for it.
      const auto& [visit, filling, served_at] = sm.queue.visits[i];
      if (filling == nullptr || filling->address != visit.line) continue;
      filling->arrives = std::max(filling->arrives, served_at);
      filling->fill_queued = false;
      done = std::max(done, filling->arrives);
    }
    Warp& warp = *request.warp;
    warp.expect(request.fills, done);
    warp.unserved = 0;
    warp.data_in_flight = false;
    if (done > warp.requests_done_at) warp.slowest_pc = request.pc;
    warp.requests_done_at = std::max(warp.requests_done_at, done);
  }
  sm.queue.clear();

  for (Warp* warp : sm.awaiting) {
    warp->pending &= ~warp->awaited;
    wake(sm, *warp, warp->ready_time(warp->awaited));
  }
  sm.awaiting.clear();
}

}  // namespace warpbox::machine
