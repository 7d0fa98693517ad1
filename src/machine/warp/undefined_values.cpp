#include "machine/warp/undefined_values.h"

#include "machine/warp/both_arms.h"
#include "machine/warp/registers.h"
#include "ptx/addresses.h"
#include "ptx/alu/formula.h"

namespace warpbox::machine {
namespace {

// The lanes, among these, in which all bits of the operand are zero, or all are one.
LaneMask lanes_filled_with(bool ones, const ptx::Lanes& lanes, ptx::Operand operand,
                           LaneMask among) {
  if (operand.bank == ptx::Bank::Predicate) {
    return (ones ? read_predicate(lanes, operand) : ~read_predicate(lanes, operand)) & among;
  }
  const std::uint64_t all_ones = operand.wide ? ~std::uint64_t{0} : ~std::uint32_t{0};
  LaneMask filled = 0;
  for (const unsigned lane : EachLane{among}) {
    if (read_lane(lanes, operand, lane) == (ones ? all_ones : 0)) filled |= 1U << lane;
  }
  return filled;
}

// The row of `UndefinedValues::stack` for a generic address, if that is on the stack.
std::optional<std::uint32_t> stack_row(std::uint64_t address) {
  const ptx::LocalAddress local = ptx::split_local_address(address);
  if ((address & ptx::kWindowMask) != ptx::kLocalWindow ||
      static_cast<std::uint32_t>(local.offset) >= local.size) {
    return std::nullopt;
  }
  return (local.start + local.offset) / 4;
}

// One instruction of the running group.
class Follower {
 public:
  explicit Follower(Issue& issue)
      : issue_(issue),
        instruction_(issue.instruction()),
        state_(issue.warp.undefined),
        shared_(issue.warp.block->undefined),
        frame_(frame_of(issue.warp.groups[0])),
        active_(issue.lanes.active) {}

  void follow() {
    if ((state_.astray.lanes & active_) != 0) join_arms();
    if (instruction_.guarded) follow_condition();
    switch (instruction_.op) {
      case ptx::Op::Arithmetic: return follow_arithmetic();
      case ptx::Op::Load:
      case ptx::Op::Store:
      case ptx::Op::Atomic: return follow_access();
      // The rest happens when the lanes meet.
      case ptx::Op::WarpSync: return use(read(instruction_.src[0]), UndefinedUse::Operand);
      case ptx::Op::Service: follow_printf(); break;
      default: break;
    }
    for (unsigned i = 0; i < instruction_.src_count; ++i) {
      use(read(instruction_.src[i]), UndefinedUse::Operand);
    }
    for (unsigned i = 0; i < instruction_.dst_count; ++i) write(instruction_.dst[i], Undefined{});
  }

 private:
  Undefined read(ptx::Operand operand) const {
    Undefined value;
    state_.registers.add_to(value, row_number(frame_, operand), active_);
    return value;
  }

  void write(ptx::Operand operand, const Undefined& value) {
    state_.registers.set(row_number(frame_, operand), active_, value);
  }

  // The fault is the shuffle's, so that all uses of one value are one fault.
  void use(const Undefined& value, UndefinedUse how) {
    if (value.lanes == 0) return;
    const unsigned lane = std::countr_zero(value.lanes);
    const AbsentRead& origin = value.origins[lane];
    const Position shuffle{
        .who = issue_.warp.block->warps[origin.warp].id, .lane = origin.reader, .pc = origin.pc};
    Fault* fault =
        raise(issue_.sm, FaultKind::AbsentLane, shuffle, issue_.now, std::popcount(value.lanes));
    if (fault == nullptr) return;
    fault->other = issue_.position(lane);
    fault->absent_read = origin;
    fault->use = how;
  }

  void follow_arithmetic() {
    UndefinedSources sources{};
    LaneMask in_any = 0;
    for (unsigned i = 0; i < instruction_.src_count; ++i) {
      sources[i] = state_.registers.lanes(row_number(frame_, instruction_.src[i])) & active_;
      in_any |= sources[i];
    }
    Undefined result;
    if (in_any != 0) {
      drop_ignored(instruction_, issue_.lanes, sources);
      for (unsigned i = 0; i < instruction_.src_count; ++i) {
        state_.registers.add_to(result, row_number(frame_, instruction_.src[i]), sources[i]);
      }
    }
    write(instruction_.dst[0], result);
  }

  // `if (other > best) best = other;` is a select in all but name: only `best` becomes undefined.
  void follow_condition() {
    Undefined condition = read(instruction_.guard);
    condition.lanes &= ~state_.astray.lanes;
    if (condition.lanes == 0) return;
    const Arms arms = walk_both_arms(issue_, condition.lanes);
    if (arms.acting != 0) {
      condition.lanes = arms.acting;
      return use(condition, UndefinedUse::Branch);
    }
    for (const auto& [operand, lanes] : arms.differing) {
      if (lanes != 0) state_.at_join.emplace_back(row_number(frame_, operand), lanes);
    }
    for (const unsigned lane : EachLane{condition.lanes}) {
      state_.astray.origins[lane] = condition.origins[lane];
      state_.joins_at[lane] = arms.join;
    }
    state_.astray.lanes |= condition.lanes;
  }

  void join_arms() {
    LaneMask joining = 0;
    for (const unsigned lane : EachLane{state_.astray.lanes & active_}) {
      if (issue_.pc() >= state_.joins_at[lane]) joining |= 1U << lane;
    }
    for (auto& [row, lanes] : state_.at_join) {
      state_.registers.set(row, lanes & joining, state_.astray);
      lanes &= ~joining;
    }
    std::erase_if(state_.at_join, [](const auto& row) { return row.second == 0; });
    state_.astray.lanes &= ~joining;
  }

  // The generic address of one element of the lane's access.
  std::uint64_t address_of(unsigned lane, unsigned element) const {
    const std::uint64_t address = read_lane(issue_.lanes, instruction_.src[0], lane) +
                                  instruction_.offset + std::uint64_t{element} * instruction_.size;
    if (instruction_.space != ptx::Space::Shared) return address;
    return ptx::kSharedWindow + static_cast<std::uint32_t>(address);
  }

  void load_element(unsigned element) {
    Undefined value;
    for (const unsigned lane : EachLane{state_.stack.any() || !shared_.empty() ? active_ : 0}) {
      for (unsigned byte = 0; byte < instruction_.size; byte += 4) {
        const std::uint64_t address = address_of(lane, element) + byte;
        if (const auto row = stack_row(address)) {
          state_.stack.add_to(value, *row, 1U << lane);
        } else if (const auto word = shared_.find(address / 4); word != shared_.end()) {
          value.origins[lane] = word->second;
          value.lanes |= 1U << lane;
        }
      }
    }
    write(instruction_.dst[element], value);
  }

  // Returns whether the word is one whose marks are followed.
  bool store_word(std::uint64_t address, unsigned lane, const Undefined& value) {
    if (const auto row = stack_row(address)) {
      state_.stack.set(*row, 1U << lane, value);
      return true;
    }
    if ((address & ptx::kWindowMask) != ptx::kSharedWindow) return false;
    if ((value.lanes >> lane & 1) == 0) {
      shared_.erase(address / 4);
      return true;
    }
    shared_[address / 4] = value.origins[lane];
    for (Warp& warp : issue_.warp.block->warps) warp.undefined.any = true;
    return true;
  }

  void store_element(unsigned element) {
    Undefined value = read(instruction_.src[element + 1]);
    LaneMask leaving = value.lanes;
    if (instruction_.size < 4) value.lanes = 0;  // The mark would cover its neighbours too.
    for (const unsigned lane :
         EachLane{state_.stack.any() || !shared_.empty() ? active_ : leaving}) {
      for (unsigned byte = 0; byte < instruction_.size; byte += 4) {
        if (store_word(address_of(lane, element) + byte, lane, value)) leaving &= ~(1U << lane);
      }
    }
    value.lanes = leaving;
    use(value, UndefinedUse::Store);
  }

  void follow_access() {
    use(read(instruction_.src[0]), UndefinedUse::Address);
    for (unsigned element = 0; element + 1 < instruction_.src_count; ++element) {
      if (instruction_.op == ptx::Op::Store) {
        store_element(element);
      } else {
        use(read(instruction_.src[element + 1]), UndefinedUse::Store);
      }
    }
    for (unsigned element = 0; element < instruction_.dst_count; ++element) load_element(element);
    if (!instruction_.is_atomic(ptx::AtomicOp::Exchange)) return;
    for (const unsigned lane : EachLane{active_}) {
      for (unsigned byte = 0; byte < instruction_.size; byte += 4) {
        store_word(address_of(lane, 0) + byte, lane, Undefined{});
      }
    }
  }

  // Its arguments lie on the stack, in an object of their own.
  void follow_printf() {
    if (static_cast<ptx::Service>(instruction_.variant) != ptx::Service::Printf) return;
    Undefined printed;
    for (const unsigned lane : EachLane{active_}) {
      const std::uint64_t address = read_lane(issue_.lanes, instruction_.src[1], lane);
      if ((address & ptx::kWindowMask) != ptx::kLocalWindow) continue;
      const ptx::LocalAddress arguments = ptx::split_local_address(address);
      for (std::uint32_t byte = 0; byte < arguments.size; byte += 4) {
        state_.stack.add_to(printed, (arguments.start + byte) / 4, 1U << lane);
      }
    }
    use(printed, UndefinedUse::Print);
  }

  Issue& issue_;
  const ptx::Instruction& instruction_;
  UndefinedValues& state_;
  UndefinedWords& shared_;
  const Frame frame_;
  const LaneMask active_;
};

}  // namespace

void drop_ignored(const ptx::Instruction& instruction, const ptx::Lanes& lanes,
                  UndefinedSources& sources) {
  const auto absorbs = [&](bool ones) {
    const LaneMask only_first = sources[0] & ~sources[1], only_second = sources[1] & ~sources[0];
    sources[0] &= ~lanes_filled_with(ones, lanes, instruction.src[1], only_first);
    sources[1] &= ~lanes_filled_with(ones, lanes, instruction.src[0], only_second);
  };
  switch (instruction.calculation) {
    case ptx::Opcode::Select: {
      for (const unsigned lane : EachLane{sources[2] & ~sources[0] & ~sources[1]}) {
        if (read_lane(lanes, instruction.src[0], lane) ==
            read_lane(lanes, instruction.src[1], lane)) {
          sources[2] &= ~(1U << lane);
        }
      }
      const LaneMask first = read_predicate(lanes, instruction.src[2]);
      sources[0] &= first;
      sources[1] &= ~first;
      return;
    }
    case ptx::Opcode::And:
    case ptx::Opcode::Multiply:
    case ptx::Opcode::MultiplyAdd:
    case ptx::Opcode::MultiplyWide:
    case ptx::Opcode::MultiplyAddWide: return absorbs(false);
    case ptx::Opcode::Or: return absorbs(true);
    default: return;
  }
}

void follow_undefined(Issue& issue) {
  Follower(issue).follow();
  UndefinedValues& state = issue.warp.undefined;
  state.any = state.registers.any() || state.stack.any() || state.astray.lanes != 0 ||
              !issue.warp.block->undefined.empty();
}

void copy_undefined(Warp& warp, LaneMask lanes, const Frame& from,
                    std::span<const ptx::Operand> sources, const Frame& to,
                    std::span<const ptx::Operand> destinations) {
  if (!warp.undefined.any) return;
  for (std::size_t i = 0; i < std::min(sources.size(), destinations.size()); ++i) {
    Undefined value;
    warp.undefined.registers.add_to(value, row_number(from, sources[i]), lanes);
    warp.undefined.registers.set(row_number(to, destinations[i]), lanes, value);
  }
}

}  // namespace warpbox::machine
