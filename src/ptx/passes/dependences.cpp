// Follows the value of each strong read forwards, to the strong accesses that depend on it.
//
// An access depends on a read if its address comes from the value, if a branch on the value decides
// whether it runs, or if it follows a loop that waits for the value. A value travels in registers,
// through votes and shuffles, and through the shared variables in which one thread tells its block.
#include "ptx/passes/dependences.h"

#include <algorithm>
#include <map>
#include <set>

#include "ptx/addresses.h"

namespace warpbox::ptx {
namespace {

bool is_strong(const Operation& operation) {
  return operation.accesses_memory() && operation.order != Order::Weak;
}

/// All that one read's value reaches.
struct Reach {
  std::set<std::uint32_t> registers, branches, blocks, shared_variables;
  std::set<const Operation*> accesses;  ///< By their address, or by whether they run.
  std::set<const Operation*> operands;  ///< Accesses that get it as data.
  std::vector<std::uint32_t> pending;
  bool is_index = false, is_singled_out = false, leaves_function = false;
};

class DependenceFinder {
 public:
  explicit DependenceFinder(const Analysis& analysis)
      : in_(analysis), blocks_(analysis.body.blocks) {}

  void run() {
    std::vector<Mention> reads;
    for (std::uint32_t index = 0; index < blocks_.size(); ++index) {
      for (Operation& operation : blocks_[index].operations) {
        if (is_strong(operation) && operation.dst_count != 0) reads.push_back({&operation, index});
      }
    }
    if (reads.empty()) return;
    list_shared_loads();
    // Backwards, so that a first look at a flag comes after the loop that then waits for it.
    for (auto read = reads.rbegin(); read != reads.rend(); ++read) describe(*read);
  }

 private:
  void list_shared_loads() {
    for (BasicBlock& block : blocks_) {
      for (Operation& operation : block.operations) {
        if (operation.op != Op::Load) continue;
        if (const auto variable = shared_variable(operation.src[0], operation.space)) {
          shared_loads_[*variable].push_back(&operation);
        }
      }
    }
  }

  std::optional<std::uint32_t> shared_variable(Operand address, Space space,
                                               unsigned depth = 4) const {
    address = in_.original(address);
    if (const auto bits = in_.constants.value_of(address)) {
      const bool is_shared = (*bits & kWindowMask) == kSharedWindow || space == Space::Shared;
      const auto place = static_cast<std::uint32_t>(*bits);
      if (is_shared && place >= kSharedBias * 2) return place >> kSharedVariableBits;
      return std::nullopt;
    }
    Operation* sum = in_.flow.definition(address);
    if (sum == nullptr || sum->op != Op::Arithmetic || depth == 0) return std::nullopt;
    for (const Operand part : sum->sources()) {
      if (const auto variable = shared_variable(part, space, depth - 1)) return variable;
    }
    return std::nullopt;
  }

  void describe(const Mention& mention) {
    Operation& read = *mention.operation;
    AccessFacts& facts = in_.facts(read);
    Reach reach;
    add_results(read, reach);
    follow(reach);
    const bool counts = facts.role == Role::Update &&
                        (read.is_atomic(AtomicOp::Add) || read.is_atomic(AtomicOp::Inc) ||
                         read.is_atomic(AtomicOp::Dec));
    const bool is_ticket = counts && (reach.is_index || !reach.is_singled_out);
    follow_branches(reach);

    const auto updates_word = [&](const Operation* access) {
      return in_.facts(*access).role == Role::Update && in_.same_address(*access, read);
    };
    facts.filters_update = std::ranges::any_of(reach.accesses, updates_word) ||
                           std::ranges::any_of(reach.operands, updates_word);
    const std::uint32_t loop = repeating_loop(mention, reach);
    facts.repeats = loop != kNone;
    facts.waits = facts.repeats && !is_retry(read, loop) && (!counts || is_idle(loop, read));
    for (const Operation* access : reach.accesses) {
      if (!in_.facts(*access).waits || !in_.same_address(*access, read)) continue;
      facts.repeats = facts.waits = true;
    }
    if (facts.waits) {
      for (const std::uint32_t block : in_.regions.reachable(mention.block))
        add_block(block, reach);
    }
    if (loop != kNone) drop_samples(loop, reach);
    facts.draws_ticket = is_ticket && !facts.waits;
    facts.leaves_function = facts.waits || reach.leaves_function;

    // The old minimum or maximum says who is winning, and signals nothing.
    if (facts.role == Role::Update &&
        (read.is_atomic(AtomicOp::Min) || read.is_atomic(AtomicOp::Max))) {
      facts.leaves_function = false;
      return;
    }
    for (const Operation* access : reach.accesses) {
      if (!in_.same_address(*access, read)) in_.facts(*access).depends_on.push_back(read.target);
    }
  }

  static void add_results(Operation& operation, Reach& reach) {
    for (const Operand result : operation.destinations()) {
      if (reach.registers.insert(result.offset).second) reach.pending.push_back(result.offset);
    }
  }

  void add_shared_store(const Operation& store, Reach& reach) const {
    const auto variable = shared_variable(store.src[0], store.space);
    if (!variable || !reach.shared_variables.insert(*variable).second) return;
    const auto loads = shared_loads_.find(*variable);
    if (loads == shared_loads_.end()) return;
    for (Operation* load : loads->second) add_results(*load, reach);
  }

  void follow(Reach& reach) const {
    while (!reach.pending.empty()) {
      const std::uint32_t number = reach.pending.back();
      reach.pending.pop_back();
      for (const Mention& use : in_.flow.reads(number)) {
        if (!in_.regions.spend()) return reach.pending.clear();
        add_use(use, number, reach);
      }
    }
  }

  void add_use(const Mention& use, std::uint32_t number, Reach& reach) const {
    Operation& operation = *use.operation;
    if (operation.op == Op::Branch) reach.branches.insert(use.block);
    reach.leaves_function |= operation.op == Op::Return || operation.op == Op::Call;
    if (operation.computes(Opcode::Compare)) {
      const int order = operation.formula.mode & (kLess | kGreater);
      reach.is_singled_out |= order == 0 || order == (kLess | kGreater);
    }
    if (!operation.accesses_memory()) return add_results(operation, reach);

    if (is_register(operation.src[0]) && operation.src[0].offset == number) {
      reach.is_index = true;
      if (is_strong(operation)) reach.accesses.insert(&operation);
      if (operation.is_plain_load()) add_results(operation, reach);
    } else {
      reach.operands.insert(&operation);
      if (operation.op == Op::Store) add_shared_store(operation, reach);
    }
  }

  void add_block(std::uint32_t index, Reach& reach) const {
    if (!reach.blocks.insert(index).second) return;
    for (Operation& operation : blocks_[index].operations) {
      if (is_strong(operation)) reach.accesses.insert(&operation);
      if (operation.op == Op::Store) add_shared_store(operation, reach);
      reach.leaves_function |= operation.op == Op::Call;
      // A register that is also written elsewhere now tells which way the branch went.
      if (operation.dst_count != 0 && !in_.flow.is_stable(operation.dst[0])) {
        add_results(operation, reach);
      }
    }
  }

  void follow_branches(Reach& reach) const {
    for (std::set<std::uint32_t> done; done.size() < reach.branches.size(); follow(reach)) {
      for (const std::uint32_t branch : reach.branches) {
        if (!done.insert(branch).second) continue;
        for (const std::uint32_t start : {blocks_[branch].taken, blocks_[branch].next}) {
          for (const std::uint32_t block : in_.regions.side(branch, start)) add_block(block, reach);
        }
      }
    }
  }

  /// The innermost loop that reads this word again until the value ends it. A search through an
  /// array is no such loop, but a sweep over all flags that starts again is.
  std::uint32_t repeating_loop(const Mention& read, const Reach& reach) const {
    const std::uint32_t innermost = blocks_[read.block].loop;
    for (std::uint32_t loop = innermost; loop != kNone && in_.regions.spend(reach.branches.size());
         loop = blocks_[blocks_[loop].preheader].loop) {
      const std::uint32_t end = blocks_[loop].loop_end;
      const bool ends_it = std::ranges::any_of(reach.branches, [&](std::uint32_t branch) {
        return branch >= loop && branch < end &&
               std::max(blocks_[branch].taken, blocks_[branch].next) >= end;
      });
      if (ends_it && (in_.is_invariant(read.operation->src[0], loop) ||
                      (loop != innermost && is_idle(loop, *read.operation)))) {
        return loop;
      }
    }
    return kNone;
  }

  /// `while (*done < n) show(*sum);` looks at the sum only while the wait is not over, so the flag
  /// promises nothing about it.
  void drop_samples(std::uint32_t loop, Reach& reach) const {
    const std::uint32_t end = blocks_[loop].loop_end;
    std::uint32_t last_exit = loop;
    for (const std::uint32_t branch : reach.branches) {
      if (branch < loop || branch >= end) continue;
      if (std::max(blocks_[branch].taken, blocks_[branch].next) < end) return;
      last_exit = branch;
    }
    for (std::uint32_t index = last_exit + 1; index < end && in_.regions.spend(); ++index) {
      for (const Operation& each : blocks_[index].operations) {
        if (is_strong(each) && in_.facts(each).role == Role::Load &&
            in_.is_invariant(each.src[0], loop)) {
          reach.accesses.erase(&each);
        }
      }
    }
  }

  template <class Test>
  bool any_in_loop(std::uint32_t loop, Test test) const {
    for (std::uint32_t index = loop; index < blocks_[loop].loop_end; ++index) {
      in_.regions.spend(blocks_[index].operations.size());
      if (std::ranges::any_of(blocks_[index].operations, test)) return true;
    }
    return false;
  }

  /// Whether the loop does no work: it writes no other word, and computes no result.
  bool is_idle(std::uint32_t loop, const Operation& read) const {
    return !any_in_loop(loop, [&](const Operation& other) {
      if (other.op == Op::Arithmetic) return is_float(other.formula.type);
      if (!other.accesses_memory() || in_.same_address(other, read)) return other.op == Op::Call;
      return in_.facts(other).role != Role::Load ||
             (read.op == Op::Atomic && in_.facts(read).role == Role::Update);
    });
  }

  /// A compare-and-swap loop that expects whatever it found ends without waiting for anyone.
  bool is_retry(const Operation& read, std::uint32_t loop) const {
    return any_in_loop(loop, [&](const Operation& swap) {
      if (!swap.is_atomic(AtomicOp::Cas) || !in_.same_address(swap, read)) return false;
      return std::ranges::any_of(in_.reads_behind(swap.src[1]), [&](const Operation* seed) {
        return in_.same_address(*seed, swap);
      });
    });
  }

  const Analysis& in_;
  std::vector<BasicBlock>& blocks_;
  std::map<std::uint32_t, std::vector<Operation*>> shared_loads_;  ///< By variable.
};

}  // namespace

void find_dependences(const Analysis& analysis) { DependenceFinder(analysis).run(); }

}  // namespace warpbox::ptx
