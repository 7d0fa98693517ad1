#include "check/faults/active_mask.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "machine/warp/lane_exchange.h"
#include "ptx/alu/formula.h"

namespace warpbox::check {
namespace {

/// What a register may hold, as bits.
using Holds = unsigned;
constexpr Holds kTheMask = 1;     ///< The mask in question, unchanged.
constexpr Holds kAboutLanes = 2;  ///< Something that may tell which lanes are there.
constexpr Holds kBorrowed = 4;    ///< Computed from a fixed lane's value, shuffled with the mask.
constexpr Holds kVoted = 8;       ///< Computed from a vote with the mask.
constexpr Holds kCounted = 16;    ///< Computed from the number of lanes in the mask.
constexpr Holds kLaneNumber = 32;
constexpr Holds kIsFixedLane = 64;  ///< A comparison of the lane's number with a constant.

/// What is known on the way to one instruction, over all paths.
struct MaskFlow {
  std::map<std::pair<ptx::Bank, std::uint32_t>, Holds> rows;
  bool adapted = false;              ///< A branch has depended on which lanes are there.
  std::uint32_t fixed_lane_end = 0;  ///< The end of an `if (lane == 0)` that has been entered.
  std::uint32_t shuffle = 0;         ///< The latest that has borrowed a value.

  Holds of(ptx::Operand row) const {
    const auto found = rows.find({row.bank, row.offset});
    return found == rows.end() ? 0 : found->second;
  }
  void set(ptx::Operand row, Holds holds) {
    rows.erase({row.bank, row.offset});
    if (holds != 0) rows[{row.bank, row.offset}] = holds;
  }
  void merge(const MaskFlow& other) {
    for (const auto& [row, holds] : other.rows) rows[row] |= holds;
    adapted |= other.adapted;
    fixed_lane_end = std::max(fixed_lane_end, other.fixed_lane_end);
    shuffle = std::max(shuffle, other.shuffle);
  }
  bool operator==(const MaskFlow&) const = default;
};

// A forward data flow analysis of the function around one instruction.
class MaskAnalysis {
 public:
  /// The mask in question is the one read at `mask_pc`, or without that any.
  MaskAnalysis(const ptx::Program& program, std::uint32_t within,
               std::optional<std::uint32_t> mask_pc)
      : program_(program), mask_pc_(mask_pc) {
    const ptx::Function& function = *std::ranges::find_if(program.functions, [&](const auto& each) {
      return each.entry <= within && within < each.end;
    });
    MaskFlow at_entry;
    for (const ptx::Operand parameter : function.parameters) at_entry.set(parameter, kAboutLanes);
    reach(function.entry, at_entry);
    while (!pending_.empty()) {
      run_block(pending_.extract(pending_.begin()).value(), [](std::uint32_t, const MaskFlow&) {});
    }
  }

  /// Calls `visit(pc, flow)` for each instruction, with what is known before it.
  template <class Visit>
  void for_each(Visit visit) {
    for (const auto& [pc, flow] : blocks_) run_block(pc, visit);
  }

 private:
  void reach(std::uint32_t pc, const MaskFlow& flow) {
    const auto [block, is_new] = blocks_.try_emplace(pc);
    const MaskFlow before = block->second;
    block->second.merge(flow);
    if (is_new || block->second != before) pending_.insert(pc);
  }

  template <class Visit>
  void run_block(std::uint32_t first, Visit visit) {
    MaskFlow flow = blocks_[first];
    for (std::uint32_t pc = first;; ++pc) {
      if (pc != first && blocks_.contains(pc)) return reach(pc, flow);
      const ptx::Instruction& instruction = program_.code[pc];
      visit(pc, flow);
      const Holds guard = instruction.guarded ? flow.of(instruction.guard) : 0;
      flow.adapted |= (guard & kAboutLanes) != 0;
      const bool jumps = instruction.op == ptx::Op::Branch;
      if (jumps) reach(instruction.target, flow);
      if (jumps || instruction.op == ptx::Op::Exit || instruction.op == ptx::Op::Return ||
          instruction.op == ptx::Op::Unsupported) {
        if ((guard & kIsFixedLane) != 0) flow.fixed_lane_end = jumps ? instruction.target : ~0U;
        if (instruction.guarded) reach(pc + 1, flow);
        return;
      }
      write_results(pc, flow);
    }
  }

  void write_results(std::uint32_t pc, MaskFlow& flow) const {
    const ptx::Instruction& instruction = program_.code[pc];
    Holds result = 0;
    switch (instruction.op) {
      case ptx::Op::Arithmetic: result = of_arithmetic(instruction, flow); break;
      case ptx::Op::Special: result = of_special(pc); break;
      case ptx::Op::WarpSync: result = of_meeting(pc, flow); break;
      case ptx::Op::Load:
        if (instruction.space == ptx::Space::Local) result = kAboutLanes;
        break;
      case ptx::Op::Call:
        for (const auto row : program_.calls[instruction.target].results)
          flow.set(row, kAboutLanes);
        break;
      default: break;
    }
    for (unsigned i = 0; i < instruction.dst_count; ++i) flow.set(instruction.dst[i], result);
  }

  Holds of_special(std::uint32_t pc) const {
    const ptx::Instruction& instruction = program_.code[pc];
    switch (static_cast<ptx::SpecialRegister>(instruction.variant)) {
      case ptx::SpecialRegister::ThreadX:
      case ptx::SpecialRegister::LaneId: return kLaneNumber;
      case ptx::SpecialRegister::ActiveMask:
        return kAboutLanes | (mask_pc_.value_or(pc) == pc && !instruction.implicit ? kTheMask : 0);
      default: return 0;
    }
  }

  Holds of_meeting(std::uint32_t pc, MaskFlow& flow) const {
    const ptx::Instruction& instruction = program_.code[pc];
    const auto op = static_cast<ptx::WarpOp>(instruction.variant);
    const Holds mask = flow.of(instruction.src[0]);
    if (!machine::is_shuffle(op)) {
      const bool voted = machine::is_vote(op) && (mask & kTheMask) != 0;
      return ((mask | flow.of(instruction.src[1])) & kAboutLanes) | (voted ? kVoted : 0);
    }
    const Holds lane = flow.of(instruction.src[2]) | flow.of(instruction.src[3]);
    const Holds about = (flow.of(instruction.src[1]) | lane) & kAboutLanes;
    if ((mask & kTheMask) == 0 || (lane & kAboutLanes) != 0) return about;
    flow.shuffle = pc;
    return about | kBorrowed;
  }

  std::optional<std::uint32_t> constant(ptx::Operand row) const {
    if (row.bank != ptx::Bank::Constant) return std::nullopt;
    std::uint32_t value = 0;
    std::memcpy(&value, &program_.constants[row.offset], sizeof value);
    return value;
  }

  Holds of_arithmetic(const ptx::Instruction& instruction, const MaskFlow& flow) const {
    using enum ptx::Opcode;
    const Holds a = flow.of(instruction.src[0]), b = flow.of(instruction.src[1]),
                c = flow.of(instruction.src[2]);
    const Holds any = (a | b | c | flow.of(instruction.src[3]));
    const Holds result = any & (kAboutLanes | kBorrowed | kVoted | kCounted);
    const Holds guarded = result & ~kBorrowed;
    const bool scaled_by_presence = (a & (kAboutLanes | kBorrowed)) == kAboutLanes ||
                                    (b & (kAboutLanes | kBorrowed)) == kAboutLanes;
    switch (instruction.calculation) {
      case Move:
      case Convert: return a;
      case Select: return (c & kAboutLanes) != 0 ? guarded : result;
      case Multiply:
      case MultiplyAdd: return scaled_by_presence ? guarded : result;
      case And:
        if (constant(instruction.src[1]) == 31U) return result | (a & kLaneNumber);
        return scaled_by_presence ? guarded : result;
      case Remainder: return result | (constant(instruction.src[1]) == 32U ? a & kLaneNumber : 0);
      case CountOnes: return result | ((a & kTheMask) != 0 ? kCounted : 0);
      case Compare: {
        const bool with_zero =
            constant(instruction.src[0]) == 0U || constant(instruction.src[1]) == 0U;
        return result | (with_zero && (any & kLaneNumber) != 0 ? kIsFixedLane : 0);
      }
      default: return result;
    }
  }

  const ptx::Program& program_;
  std::optional<std::uint32_t> mask_pc_;
  std::map<std::uint32_t, MaskFlow> blocks_;  ///< By their first instruction.
  std::set<std::uint32_t> pending_;
};

}  // namespace

std::optional<std::uint32_t> find_trust_in_active_mask(const ptx::Program& program,
                                                       std::uint32_t pc) {
  std::optional<std::uint32_t> found;
  MaskAnalysis(program, pc, pc).for_each([&](std::uint32_t at, const MaskFlow& flow) {
    const ptx::Instruction& instruction = program.code[at];
    if (found || flow.adapted) return;
    const bool atomic = instruction.op == ptx::Op::Atomic;
    const bool writes = atomic || instruction.op == ptx::Op::Store;
    if (!writes && instruction.op != ptx::Op::WarpSync) return;
    const Holds value = flow.of(instruction.src[1]);
    if (((value | flow.of(instruction.src[0])) & kBorrowed) != 0) {
      found = flow.shuffle;
    } else if (writes && at < flow.fixed_lane_end &&
               (value & (kVoted | (atomic ? kCounted : 0))) != 0) {
      found = at;
    }
  });
  return found;
}

bool has_active_mask(const ptx::Program& program, std::uint32_t pc) {
  bool has = false;
  MaskAnalysis(program, pc, std::nullopt).for_each([&](std::uint32_t at, const MaskFlow& flow) {
    has |= at == pc && (flow.of(program.code[pc].src[0]) & kTheMask) != 0;
  });
  return has;
}

}  // namespace warpbox::check
