#include "machine/warp/control_flow.h"

#include <algorithm>
#include <utility>

#include "machine/schedule/deadlock.h"
#include "machine/timing/warp_scheduler.h"
#include "machine/warp/barrier.h"
#include "machine/warp/warp_sync.h"
#include "ptx/addresses.h"

namespace warpbox::machine {
namespace {

// A lap is 256 trips round a loop, or 4 round one that polls memory. After a polling lap the other
// lanes of the warp get a turn at once: one of them may hold the lock. After a computing lap they
// keep waiting at the join, so that the warp stays whole, unless that has gone on for very long.
constexpr std::uint32_t kLoopsPerLap = 256, kPollingLoop = 64, kLapsBeforeYield = 16;

void finish_lap(Issue& issue, Group& group, bool polling) {
  Warp& warp = issue.warp;
  warp.loops = 0;
  if (warp.groups.size() > 1 && (polling || ++warp.laps_apart == kLapsBeforeYield)) {
    group.yielded = true;
    warp.laps_apart = 0;
  }
  if (issue.launch().probing) {
    // A register that memory has yet to fill could hide the one difference from the snapshot.
    warp.watch.due = warp.data_in_flight;
    if (warp.watch.due) {
      warp.expect(kHoldEntry, issue.now);
      warp.unserved |= kHoldEntry;
    } else {
      watch_for_repeat(*issue.launch().program, warp);
    }
  }
  if (issue.launch().schedule == Schedule::Serial) {
    warp.turn_spent = polling || warp.watch.repeats || issue.sm.random.one_in(64);
  }
}

Frame current_frame(const Issue& issue, const Group& group) {
  return group.calls.empty() ? Frame{issue.launch().kernel->function} : group.calls.back();
}

void copy_rows(const ptx::Lanes& from, const std::vector<ptx::Operand>& sources,
               const ptx::Lanes& to, const std::vector<ptx::Operand>& destinations) {
  for (std::size_t i = 0; i < std::min(sources.size(), destinations.size()); ++i) {
    for (const unsigned lane : EachLane{from.active}) {
      write_lane(to, destinations[i], lane, read_lane(from, sources[i], lane));
    }
  }
}

// The function that the first lane calls. Lanes that call another stay behind for the next round.
std::optional<std::uint32_t> indirect_callee(Issue& issue, const ptx::Call& site) {
  const auto* addresses = issue.lanes.row<std::uint64_t>(issue.instruction().src[0]);
  const std::uint64_t address = addresses[std::countr_zero(issue.lanes.active)];
  LaneMask others = 0;
  for (const unsigned lane : EachLane{issue.lanes.active}) {
    if (addresses[lane] != address) others |= 1U << lane;
  }
  if (others != 0) split(issue.warp, 0, others);

  const std::vector<std::uint32_t>& callable = issue.launch().kernel->functions;
  const auto found = std::find(callable.begin(), callable.end(), address - ptx::kFunctionWindow);
  if (found == callable.end()) return std::nullopt;
  const ptx::Function& callee = issue.launch().program->functions[*found];
  if (callee.is_kernel || callee.parameters.size() != site.arguments.size()) return std::nullopt;
  return *found;
}

}  // namespace

void branch(Issue& issue, LaneMask taken) {
  Warp& warp = issue.warp;
  const std::uint32_t target = issue.instruction().target;
  if (taken != warp.groups[0].lanes) ++split(warp, 0, warp.groups[0].lanes & ~taken).pc;
  warp.groups[0].pc = target;
  issue.now += issue.launch().profile->alu_latency;  // The fetch starts again.
  issue.sm.stats.stalls.dependency += issue.launch().profile->alu_latency;
  if (target > issue.pc) return;

  warp.watch.first_pc = std::min(warp.watch.first_pc, target);
  warp.watch.last_pc = std::max(warp.watch.last_pc, issue.pc);
  const bool polling = std::exchange(warp.polled, false);
  warp.loops += polling ? kPollingLoop : 1;
  if (warp.loops >= kLoopsPerLap) finish_lap(issue, warp.groups[0], polling);
}

void call(Issue& issue) {
  const ptx::Program& program = *issue.launch().program;
  const ptx::Call& site = program.calls[issue.instruction().target];
  const auto index = site.indirect ? indirect_callee(issue, site) : site.function;
  if (!index) return trap(issue, FaultKind::BadCall);

  Warp& warp = issue.warp;
  Group& group = warp.groups[0];
  const Frame outer = current_frame(issue, group);
  const ptx::Function &caller = program.functions[outer.function],
                      &callee = program.functions[*index];
  const Frame frame{*index,
                    issue.pc,
                    outer.narrow + caller.narrow_rows * ptx::kNarrowRowBytes,
                    outer.wide + caller.wide_rows * ptx::kWideRowBytes,
                    outer.predicates + caller.predicates * ptx::kPredicateBytes,
                    outer.local + caller.local_bytes};
  if (group.calls.size() >= kMaxCallDepth || issue.sm.stack_bytes > kMaxStackBytesPerSm ||
      frame.local + callee.local_bytes > ptx::kMaxLocalBytes) {
    return trap(issue, FaultKind::StackOverflow);
  }
  const std::size_t grown = reserve_frame(warp, frame, callee);
  warp.stack_bytes += grown;
  issue.sm.stack_bytes += grown;

  const ptx::Lanes from = lanes_of(warp, group, issue.launch().constants);
  group.calls.push_back(frame);
  group.pc = callee.entry;
  copy_rows(from, site.arguments, lanes_of(warp, group, issue.launch().constants),
            callee.parameters);
}

void return_from_call(Issue& issue) {
  Group& group = issue.warp.groups[0];
  if (group.calls.empty()) return exit_lanes(issue);
  const ptx::Program& program = *issue.launch().program;
  const Frame frame = group.calls.back();
  group.calls.pop_back();
  group.pc = frame.call_pc + 1;
  copy_rows(issue.lanes, program.functions[frame.function].results,
            lanes_of(issue.warp, group, issue.launch().constants),
            program.calls[program.code[frame.call_pc].target].results);
}

void exit_lanes(Issue& issue) {
  Warp& warp = issue.warp;
  Block& block = *warp.block;
  warp.alive &= ~issue.lanes.active;
  std::swap(warp.groups.front(), warp.groups.back());
  warp.groups.pop_back();
  block.alive -= std::popcount(issue.lanes.active);
  block.ends_at = std::max(block.ends_at, issue.now);
  issue.sm.progressed = true;
  if (warp.alive == 0) issue.sm.stack_bytes -= std::exchange(warp.stack_bytes, 0);
  if (block.alive == 0) {
    block.phase = Block::Phase::Draining;
    issue.sm.has_draining = true;
    return;
  }
  // Nobody waits for a thread that has exited.
  complete_warp_syncs(issue);
  release_barrier_if_full(issue);
}

void trap(Issue& issue, FaultKind kind) {
  const LaneMask lanes = issue.warp.groups[0].lanes;
  raise(issue.sm, kind, issue.position(std::countr_zero(lanes)), issue.now, std::popcount(lanes));
  pause(issue, WarpState::Sleeping, kNever);
}

}  // namespace warpbox::machine
