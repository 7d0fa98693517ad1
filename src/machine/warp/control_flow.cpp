#include "machine/warp/control_flow.h"

#include <algorithm>
#include <utility>

#include "machine/warp/barrier.h"
#include "machine/warp/undefined_values.h"
#include "machine/warp/warp_sync.h"
#include "ptx/addresses.h"

namespace warpbox::machine {
namespace {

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

  return function_at(issue.launch(), site, address);
}

}  // namespace

std::optional<std::uint32_t> function_at(const Launch& launch, const ptx::Call& site,
                                         std::uint64_t address) {
  const std::vector<std::uint32_t>& callable = launch.kernel->functions;
  const auto found = std::find(callable.begin(), callable.end(), address - ptx::kFunctionWindow);
  if (found == callable.end()) return std::nullopt;
  const ptx::Function& callee = launch.program->functions[*found];
  if (callee.is_kernel || callee.parameters.size() != site.arguments.size()) return std::nullopt;
  return *found;
}

Effect branch(Issue& issue, LaneMask taken) {
  Warp& warp = issue.warp;
  const std::uint32_t target = issue.instruction().target;
  if (taken != warp.groups[0].lanes) {
    ++split(warp, 0, warp.groups[0].lanes & ~taken).pc;
    for (Group* part : {&warp.groups.front(), &warp.groups.back()}) {
      const LaneMask kept = part->together & part->lanes;
      part->together = kept != 0 ? kept : part->lanes;
    }
  }
  warp.groups[0].pc = target;
  return Effect::Branch;
}

Effect call(Issue& issue) {
  const ptx::Program& program = *issue.launch().program;
  const ptx::Call& site = program.calls[issue.instruction().target];
  const auto index = site.indirect ? indirect_callee(issue, site) : site.function;
  if (!index) return trap(issue, FaultKind::BadCall);

  Warp& warp = issue.warp;
  Group& group = warp.groups[0];
  const Frame outer = running_frame(warp, *issue.launch().kernel);
  const ptx::Function &caller = program.functions[outer.function],
                      &callee = program.functions[*index];
  const Frame frame{.function = *index,
                    .call_pc = issue.pc(),
                    .narrow = outer.narrow + caller.narrow_rows * ptx::kNarrowRowBytes,
                    .wide = outer.wide + caller.wide_rows * ptx::kWideRowBytes,
                    .predicates = outer.predicates + caller.predicates * ptx::kPredicateBytes,
                    .local = outer.local + caller.local_bytes};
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
  copy_undefined(warp, group.lanes, outer, site.arguments, frame, callee.parameters);
  return Effect::Move;
}

Effect return_from_call(Issue& issue) {
  Group& group = issue.warp.groups[0];
  if (group.calls.empty()) return exit_lanes(issue);
  const ptx::Program& program = *issue.launch().program;
  const Frame frame = group.calls.back();
  group.calls.pop_back();
  group.pc = frame.call_pc + 1;
  const auto &results = program.functions[frame.function].results,
             &destinations = program.calls[program.code[frame.call_pc].target].results;
  copy_rows(issue.lanes, results, lanes_of(issue.warp, group, issue.launch().constants),
            destinations);
  copy_undefined(issue.warp, group.lanes, frame, results, frame_of(group), destinations);
  return Effect::Move;
}

Effect exit_lanes(Issue& issue) {
  Warp& warp = issue.warp;
  Block& block = *warp.block;
  warp.alive &= ~issue.lanes.active;
  std::swap(warp.groups.front(), warp.groups.back());
  warp.groups.pop_back();
  block.alive -= std::popcount(issue.lanes.active);
  issue.sm.progressed = true;
  if (warp.alive == 0) issue.sm.stack_bytes -= std::exchange(warp.stack_bytes, 0);
  if (block.alive == 0) return Effect::Exit;
  // Nobody waits for a thread that has exited.
  complete_warp_syncs(issue);
  return release_barrier_if_full(issue) ? Effect::ExitAndReleaseBarrier : Effect::Exit;
}

Effect trap(Issue& issue, FaultKind kind) {
  const LaneMask lanes = issue.warp.groups[0].lanes;
  raise(issue.sm, kind, issue.position(std::countr_zero(lanes)), issue.now, std::popcount(lanes));
  return Effect::Trap;
}

}  // namespace warpbox::machine
