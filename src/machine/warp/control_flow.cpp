#include "machine/warp/control_flow.h"

#include <algorithm>
#include <utility>

#include "machine/undefined/follow.h"
#include "machine/warp/barrier.h"
#include "machine/warp/warp_sync.h"
#include "ptx/addresses.h"

namespace warpbox::machine {
namespace {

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

// Whether the function returns the call's result, after at most one step such as `n + ...`. nvcc
// turns such recursion into a loop.
bool is_tail_call(const ptx::Program& program, std::uint32_t call_pc) {
  unsigned steps = 0;
  for (std::uint32_t pc = call_pc + 1; steps <= 1;) {
    const ptx::Instruction& next = program.code[pc];
    if (next.op == ptx::Op::Branch && !next.guarded && next.target > pc) {
      pc = next.target;
      continue;
    }
    if (next.op != ptx::Op::Arithmetic) return next.op == ptx::Op::Return;
    steps += next.weight != 0 ? 1 : 0;
    ++pc;
  }
  return false;
}

// What a call adds to a real GPU's stack, of which only recursion can run out: the compiler makes
// room for all else. A frame holds the local arrays, a return address and some saved registers.
std::uint32_t gpu_frame_bytes(const ptx::Program& program, const Group& group, std::uint32_t callee,
                              std::uint32_t call_pc) {
  const auto is_callee = [&](const Frame& frame) { return frame.function == callee; };
  if (std::none_of(group.calls.rbegin(), group.calls.rend(), is_callee)) return 0;
  const ptx::Function& function = program.functions[callee];
  if (is_callee(group.calls.back()) && function.local_bytes == 0 &&
      is_tail_call(program, call_pc)) {
    return 0;
  }
  return function.local_bytes + std::max(16U, function.live_registers / 2 * 8);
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
    count_divergent_branch(issue);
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
  const ptx::Function& callee = program.functions[*index];
  Frame frame = frame_after(outer, program.functions[outer.function], *index, issue.pc());
  frame.gpu_stack = outer.gpu_stack + gpu_frame_bytes(program, group, *index, issue.pc());
  if (group.calls.size() >= kMaxCallDepth || issue.sm.stack_bytes > kMaxStackBytesPerSm ||
      frame.local + callee.local_bytes > ptx::kMaxLocalBytes) {
    return trap(issue, FaultKind::StackOverflow);
  }
  if (const std::uint64_t limit = issue.launch().stack_limit;
      frame.gpu_stack > limit && outer.gpu_stack <= limit) {
    Fault* fault =
        raise(issue.sm, FaultKind::DeepRecursion, issue.position(std::countr_zero(group.lanes)),
              issue.now, std::popcount(group.lanes));
    if (fault != nullptr) fault->address = group.calls.size() + 1;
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
