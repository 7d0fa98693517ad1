// Finds the side of each marked branch from which no barrier can be reached.
//
// The compiler has seen only the function that the branch was written in. Once that is inlined,
// there may be barriers on both sides, and then the mark is dropped.
#include <algorithm>

#include "base/graph.h"
#include "ptx/passes/passes.h"

namespace warpbox::ptx {
namespace {

/// By instruction, from the function's first. A callee or a caller may have a barrier too.
std::vector<bool> may_meet_barrier(const Function& function, std::span<const Instruction> code) {
  base::Successors predecessors(code.size() + 1);
  std::vector<std::uint32_t> pending;
  for (std::uint32_t at = 0; at < code.size(); ++at) {
    const Op op = code[at].op;
    if (op == Op::Barrier || op == Op::Call || (op == Op::Return && !function.is_kernel)) {
      pending.push_back(at);
    }
    if (op == Op::Branch) predecessors[code[at].target - function.entry].push_back(at);
    const bool leaves = op == Op::Branch || op == Op::Exit || op == Op::Return || op == Op::Trap;
    if (!leaves || code[at].guarded) predecessors[at + 1].push_back(at);
  }
  std::vector<bool> meets(code.size() + 1);
  while (!pending.empty()) {
    const std::uint32_t at = pending.back();
    pending.pop_back();
    if (meets[at]) continue;
    meets[at] = true;
    pending.insert(pending.end(), predecessors[at].begin(), predecessors[at].end());
  }
  return meets;
}

}  // namespace

void find_barrier_skips(const Function& function, Program& program) {
  const auto code = std::span(program.code).subspan(function.entry, function.end - function.entry);
  if (std::ranges::count(code, BarrierSkip::Marked, &Instruction::skip) == 0) return;
  const std::vector<bool> meets = may_meet_barrier(function, code);
  for (std::uint32_t at = 0; at < code.size(); ++at) {
    Instruction& branch = code[at];
    if (branch.skip != BarrierSkip::Marked) continue;
    const bool if_taken = branch.op == Op::Branch && meets[branch.target - function.entry];
    branch.skip = if_taken ? BarrierSkip::IfNotTaken : BarrierSkip::IfTaken;
    if (if_taken == meets[at + 1]) branch.skip = BarrierSkip::None;
  }
}

}  // namespace warpbox::ptx
