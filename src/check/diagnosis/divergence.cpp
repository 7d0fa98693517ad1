#include "check/diagnosis/divergence.h"

#include <algorithm>
#include <map>
#include <set>

namespace warpbox::check {
namespace {

using ptx::Op;
using VaryingRows = std::set<std::pair<ptx::Bank, std::uint32_t>>;

bool always_varies(const ptx::Instruction& instruction) {
  using enum ptx::SpecialRegister;
  if (instruction.op != Op::Special) {
    return instruction.op == Op::Atomic || instruction.op == Op::WarpSync ||
           instruction.op == Op::Service;
  }
  const auto which = static_cast<ptx::SpecialRegister>(instruction.variant);
  return which != BlockX && which != BlockY && which != BlockZ && which != SmId;
}

class DivergenceFinder {
 public:
  DivergenceFinder(const ptx::Program& program, const ptx::Function& function)
      : code_(program.code), function_(function) {}

  std::vector<DivergentRegion> run() {
    while (sweep()) {
    }
    return std::move(regions_);
  }

 private:
  /// Goes through the code once. True if a loop has to be looked at again.
  bool sweep() {
    bool again = false;
    VaryingRows rows;
    for (std::uint32_t pc = function_.entry; pc < function_.end; ++pc) {
      if (const auto found = arriving_.find(pc); found != arriving_.end()) {
        rows.insert(found->second.begin(), found->second.end());
      }
      const ptx::Instruction& instruction = code_[pc];
      const bool jumps = instruction.op == Op::Branch;
      if (!jumps && instruction.op != Op::Exit && instruction.op != Op::Return) {
        follow(instruction, rows);
        continue;
      }
      if (instruction.guarded && has(rows, instruction.guard)) add_region(pc);
      if (jumps) {
        VaryingRows& there = arriving_[instruction.target];
        const std::size_t before = there.size();
        there.insert(rows.begin(), rows.end());
        again |= instruction.target <= pc && there.size() != before;
      }
      if (!instruction.guarded) rows.clear();
    }
    return again;
  }

  static bool has(const VaryingRows& rows, ptx::Operand operand) {
    return rows.contains({operand.bank, operand.offset});
  }

  static void follow(const ptx::Instruction& instruction, VaryingRows& rows) {
    bool varies = always_varies(instruction);
    // What a barrier counts is the same for the whole block.
    for (unsigned i = 0; i < instruction.src_count && instruction.op != Op::Barrier; ++i) {
      varies |= has(rows, instruction.src[i]);
    }
    for (unsigned i = 0; i < instruction.dst_count; ++i) {
      const std::pair row(instruction.dst[i].bank, instruction.dst[i].offset);
      if (varies) {
        rows.insert(row);
      } else if (!instruction.guarded) {
        rows.erase(row);
      }
    }
  }

  /// Widens the region to take in wherever this instruction leads.
  void extend(DivergentRegion& region, std::uint32_t pc) const {
    const ptx::Instruction& instruction = code_[pc];
    if (instruction.op == Op::Exit || instruction.op == Op::Return) region.end = function_.end;
    if (instruction.op != Op::Branch) return;
    region.end = std::max(region.end, instruction.target);
    if (instruction.target > region.branch) return;
    region.begin = std::min(region.begin, instruction.target);
    region.is_loop = true;
  }

  void add_region(std::uint32_t branch) {
    if (std::ranges::count(regions_, branch, &DivergentRegion::branch) != 0) return;
    DivergentRegion region{.begin = branch + 1, .end = branch + 1, .branch = branch};
    for (std::uint32_t pc = branch; pc < region.end; ++pc) extend(region, pc);
    regions_.push_back(region);
    // Once the threads have met again, what only some of them have written varies.
    VaryingRows& after = arriving_[region.end];
    for (std::uint32_t pc = region.begin; pc < region.end && region.end != function_.end; ++pc) {
      for (unsigned i = 0; i < code_[pc].dst_count; ++i) {
        after.emplace(code_[pc].dst[i].bank, code_[pc].dst[i].offset);
      }
    }
  }

  const std::vector<ptx::Instruction>& code_;
  const ptx::Function& function_;
  std::map<std::uint32_t, VaryingRows> arriving_;  ///< By the target of a branch.
  std::vector<DivergentRegion> regions_;
};

}  // namespace

std::vector<DivergentRegion> divergent_regions(const ptx::Program& program,
                                               const ptx::Function& function) {
  return DivergenceFinder(program, function).run();
}

}  // namespace warpbox::check
