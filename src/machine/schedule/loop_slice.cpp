#include "machine/schedule/loop_slice.h"

#include <algorithm>

#include "base/graph.h"

namespace warpbox::machine {
namespace {

using ptx::Op;

bool is_service(const ptx::Instruction& instruction, ptx::Service which) {
  return instruction.op == Op::Service && static_cast<ptx::Service>(instruction.variant) == which;
}

bool leaves_function(const ptx::Instruction& instruction) {
  return instruction.op == Op::Exit || instruction.op == Op::Return || instruction.op == Op::Trap ||
         instruction.op == Op::Unsupported || is_service(instruction, ptx::Service::Assert);
}

// Whether the same registers and memory may give it another result.
bool is_unpredictable(const ptx::Instruction& instruction) {
  using enum ptx::SpecialRegister;
  const auto which = static_cast<ptx::SpecialRegister>(instruction.variant);
  return instruction.op == Op::Service ||
         (instruction.op == Op::Special &&
          (which == Clock || which == GlobalTimer || which == ActiveMask));
}

// Instructions are numbered from the loop's first. One more number stands for all that is outside.
class Slicer {
 public:
  Slicer(const ptx::Program& program, CodeRange loop)
      : loop_(loop),
        code_(std::span(program.code).subspan(loop.first, loop.last - loop.first + 1)),
        outside_(code_.size()),
        successors_(outside_ + 1),
        predecessors_(outside_ + 1),
        members_(outside_ + 1) {
    for (std::uint32_t at = 0; at < outside_; ++at) add_edges(at);
    slice_.needs.resize(outside_ + 1);
    slice_.has_exit = !predecessors_[outside_].empty();
  }

  LoopSlice run(const std::map<std::uint32_t, WriteMatters>& writes) {
    slice_.is_opaque = std::ranges::any_of(
        code_, [](const ptx::Instruction& each) { return each.op == Op::Call; });
    if (slice_.is_opaque || !slice_.has_exit) return std::move(slice_);

    // With the last branch in it, a round of the loop is also a round of the slice. A barrier may
    // free other threads, and a fence may show this one a newer value.
    members_[outside_].is_in = members_[outside_ - 1].is_in = true;
    for (std::uint32_t at = 0; at < outside_; ++at) {
      const auto found = writes.find(loop_.first + at);
      const WriteMatters write = found != writes.end() ? found->second : WriteMatters::No;
      members_[at].write = write;
      members_[at].is_in |= write != WriteMatters::No || code_[at].op == Op::Barrier ||
                            code_[at].op == Op::WarpSync || code_[at].orders_memory();
    }
    do {
      while (spread_needs()) {
      }
    } while (add_deciding_branches());
    describe();
    return std::move(slice_);
  }

 private:
  struct Member {
    bool is_in = false, result_needed = false;
    WriteMatters write = WriteMatters::No;
  };

  static LoopSlice::Row row_of(ptx::Operand operand) { return {operand.bank, operand.offset}; }

  void add_edges(std::uint32_t at) {
    const ptx::Instruction& instruction = code_[at];
    const auto add = [&](std::uint32_t to) {
      successors_[at].push_back(to);
      predecessors_[to].push_back(at);
    };
    if (instruction.op == Op::Branch) {
      add(loop_.contains(instruction.target) ? instruction.target - loop_.first : outside_);
    } else if (leaves_function(instruction)) {
      add(outside_);
    }
    if (successors_[at].empty() || instruction.guarded) add(at + 1);
  }

  // One backward sweep, as for liveness, in which only the slice's instructions read.
  bool spread_needs() {
    bool grown = false;
    for (std::uint32_t at = outside_; at-- > 0;) {
      std::set<LoopSlice::Row> rows;
      for (const std::uint32_t next : successors_[at]) {
        rows.insert(slice_.needs[next].begin(), slice_.needs[next].end());
      }
      step_back(code_[at], members_[at], rows);
      grown |= rows != slice_.needs[at];
      slice_.needs[at] = std::move(rows);
    }
    return grown;
  }

  static void step_back(const ptx::Instruction& instruction, Member& member,
                        std::set<LoopSlice::Row>& rows) {
    for (const ptx::Operand result : std::span(instruction.dst).first(instruction.dst_count)) {
      member.result_needed |= rows.contains(row_of(result));
      if (!instruction.guarded) rows.erase(row_of(result));
    }
    member.is_in |= member.result_needed;
    if (!member.is_in) return;
    const auto need = [&](ptx::Operand source) {
      if (source.bank != ptx::Bank::Constant) rows.insert(row_of(source));
    };
    if (instruction.guarded) need(instruction.guard);
    if (member.result_needed || member.write == WriteMatters::Value) {
      std::ranges::for_each(std::span(instruction.src).first(instruction.src_count), need);
    } else if (member.write == WriteMatters::Place || instruction.op == Op::WarpSync) {
      need(instruction.src[0]);
    }
  }

  // A branch decides something if its two sides are nearest to different parts of the slice.
  bool add_deciding_branches() {
    constexpr std::uint32_t kNowhere = ~std::uint32_t{0};
    std::vector<std::uint32_t> nearest(outside_ + 1, kNowhere), queue;
    for (std::uint32_t at = 0; at <= outside_; ++at) {
      if (members_[at].is_in) queue.push_back(nearest[at] = at);
    }
    bool added = false;
    for (std::size_t i = 0; i < queue.size(); ++i) {
      const std::uint32_t at = queue[i];
      for (const std::uint32_t from : predecessors_[at]) {
        if (nearest[from] == kNowhere) {
          nearest[from] = nearest[at];
          queue.push_back(from);
        } else if (nearest[from] != nearest[at] && !members_[from].is_in) {
          added = members_[from].is_in = true;
        }
      }
    }
    return added;
  }

  void describe() {
    for (std::uint32_t at = 0; at < outside_; ++at) {
      const ptx::Instruction& instruction = code_[at];
      if (!members_[at].result_needed) continue;
      if (instruction.is_access()) slice_.reads.push_back(loop_.first + at);
      slice_.is_opaque |= is_unpredictable(instruction);
      slice_.crosses_lanes |= instruction.op == Op::Barrier || instruction.op == Op::WarpSync;
      slice_.carries_state |= instruction.op == Op::Arithmetic &&
                              instruction.dst[0].bank != ptx::Bank::Predicate &&
                              slice_.needs[0].contains(row_of(instruction.dst[0]));
    }
  }

  CodeRange loop_;
  std::span<const ptx::Instruction> code_;
  std::uint32_t outside_;
  base::Successors successors_, predecessors_;
  std::vector<Member> members_;
  LoopSlice slice_;
};

}  // namespace

LoopSlice slice_loop(const ptx::Program& program, CodeRange loop,
                     const std::map<std::uint32_t, WriteMatters>& writes) {
  const bool in_one_function = std::ranges::any_of(program.functions, [&](const auto& function) {
    return function.entry <= loop.first && loop.last < function.end;
  });
  if (!in_one_function) return {.has_exit = true, .is_opaque = true};
  return Slicer(program, loop).run(writes);
}

}  // namespace warpbox::machine
