// Finds check-then-act in the code: a store to a word that the thread has just read and judged.
//
// The comparison and the stored value tell which single atomic would do both steps.
#include <algorithm>

#include "ptx/passes/dependences.h"

namespace warpbox::ptx {
namespace {

/// What is known on one side of a branch: `a` stands in one of these relations to `b`.
struct Comparison {
  Operand a, b;
  std::uint8_t relations = 0;
  bool is_float = false;
  bool alone = true;  ///< The branch tests nothing else.
};

class CheckFinder {
 public:
  explicit CheckFinder(const Analysis& analysis)
      : in_(analysis), blocks_(analysis.body.blocks), flow_(analysis.flow) {}

  // A test nearer to the store comes later, and replaces an earlier one.
  void run() {
    for (BasicBlock& block : blocks_) {
      for (Operation& operation : block.operations) {
        if (is_store(operation)) check_value(operation);
      }
    }
    for (std::uint32_t index = 0; index < blocks_.size(); ++index) {
      if (blocks_[index].taken == kNone) continue;
      const Operand condition = blocks_[index].operations.back().src[0];
      const std::vector<const Operation*> reads = in_.reads_behind(condition);
      if (reads.empty()) continue;
      for (const bool taken : {true, false}) check_side(index, taken, reads);
    }
  }

 private:
  bool is_store(const Operation& operation) const {
    return operation.accesses_memory() && in_.facts(operation).role == Role::Store;
  }

  const Operation* read_of(const Operation& store,
                           const std::vector<const Operation*>& reads) const {
    const auto found = std::ranges::find_if(reads, [&](const Operation* read) {
      return in_.facts(*read).role == Role::Load && in_.same_address(*read, store);
    });
    return found != reads.end() ? *found : nullptr;
  }

  bool is_value_of(Operand value, const Operation& read) const {
    const Operation* source = flow_.definition(in_.original(value));
    // A byte or a short is masked or extended before it is compared.
    if (source != nullptr && read.size < 4 &&
        (source->computes(Opcode::And) || source->computes(Opcode::Extract))) {
      value = source->src[0];
    }
    return same(in_.original(value), read.dst[0]);
  }

  // `*p = f(*p)`
  void check_value(const Operation& store) {
    const Operation* read = read_of(store, in_.reads_behind(store.src[1]));
    if (read == nullptr) return;
    Check check{.read = read->target, .is_float = in_.facts(store).holds_float};
    const Operation* formula = flow_.definition(in_.original(store.src[1]));
    if (formula != nullptr && formula->src_count == 2) {
      const bool first = is_value_of(formula->src[0], *read);
      if (first != is_value_of(formula->src[1], *read)) {
        if (formula->computes(Opcode::Minimum)) check.cure = OneStep::Min;
        if (formula->computes(Opcode::Maximum)) check.cure = OneStep::Max;
        if (formula->computes(Opcode::Add) || (first && formula->computes(Opcode::Subtract))) {
          check.cure = OneStep::Add;
        }
      }
    }
    in_.facts(store).check = check;
  }

  void add_comparisons(Operand condition, bool holds, bool alone, unsigned depth,
                       std::vector<Comparison>& found) const {
    holds = holds != condition.negated;
    const Operation* test = flow_.definition(in_.original(condition));
    if (test == nullptr || depth == 0) return;
    if (test->computes(Opcode::Compare)) {
      const std::uint8_t relations = holds ? test->formula.mode : ~test->formula.mode;
      found.push_back({.a = test->src[0],
                       .b = test->src[1],
                       .relations = static_cast<std::uint8_t>(relations & (kUnordered - 1)),
                       .is_float = is_float(test->formula.type),
                       .alone = alone});
    } else if (test->computes(Opcode::Not)) {
      add_comparisons(test->src[0], !holds, alone, depth - 1, found);
    } else if (test->computes(holds ? Opcode::And : Opcode::Or)) {
      add_comparisons(test->src[0], holds, false, depth - 1, found);
      add_comparisons(test->src[1], holds, false, depth - 1, found);
    }
  }

  Check judge(const Operation& read, const Operation& store,
              const std::vector<Comparison>& comparisons) const {
    Check check{.read = read.target, .is_float = in_.facts(store).holds_float, .tests = true};
    for (Comparison each : comparisons) {
      const bool mirrored = is_value_of(each.b, read);
      if (!mirrored && !is_value_of(each.a, read)) continue;
      const bool stores_it = in_.same_value(mirrored ? each.a : each.b, store.src[1]);
      const int order = each.relations & (kLess | kGreater);
      // `!seen[i]` on a bool compiles to `!= 1`.
      if (order == 0 || (read.size == 1 && order == (kLess | kGreater)))
        check.cure = OneStep::Claim;
      if (stores_it && (order == kLess || order == kGreater)) {
        check.cure = (order == kLess) != mirrored ? OneStep::Max : OneStep::Min;
      }
      check.is_float |= each.is_float;
      check.decides_alone = each.alone;
      check.expects_constant = !is_register(in_.original(mirrored ? each.a : each.b));
    }
    return check;
  }

  void check_side(std::uint32_t branch, bool taken, const std::vector<const Operation*>& reads) {
    const std::uint32_t start = taken ? blocks_[branch].taken : blocks_[branch].next;
    std::vector<Comparison> comparisons;
    add_comparisons(blocks_[branch].operations.back().src[0], taken, true, 4, comparisons);
    const std::uint32_t loop = blocks_[branch].loop;
    if (loop != kNone && start >= blocks_[loop].loop_end) {
      return check_after_loop(branch, start, reads, comparisons);
    }

    const std::vector<std::uint32_t> region = in_.regions.side(branch, start);
    for (const std::uint32_t index : region) {
      if (!blocks_[start].dominates(blocks_[index]) || blocks_[start].predecessors.size() != 1) {
        continue;
      }
      for (const Operation& store : blocks_[index].operations) {
        const Operation* read = is_store(store) ? read_of(store, reads) : nullptr;
        if (read == nullptr || !in_.regions.spend(region.size())) continue;
        Check check = judge(*read, store, comparisons);
        check.decides_alone &= always_follows(index, start);
        // A loop's own test, `while (!*found)`, is about the loop and not about one store in it.
        if (!check.decides_alone && leaves_loop(branch)) continue;
        if (!swaps(*read, store, region)) in_.facts(store).check = with_rest(check, store, region);
      }
    }
  }

  // `while (*p != 0) {}  *p = 1;`
  void check_after_loop(std::uint32_t branch, std::uint32_t start,
                        const std::vector<const Operation*>& reads,
                        const std::vector<Comparison>& comparisons) {
    for (std::uint32_t index = start; index != kNone && in_.regions.spend();) {
      const BasicBlock& block = blocks_[index];
      const auto first = std::ranges::find_if(block.operations, &Operation::accesses_memory);
      if (first == block.operations.end()) {
        index = block.taken == kNone && block.next > index ? block.next : kNone;
        continue;
      }
      const Operation* read = is_store(*first) ? read_of(*first, reads) : nullptr;
      if (read == nullptr) return;
      Check check = judge(*read, *first, comparisons);
      check.waits = in_.is_invariant(read->src[0], blocks_[branch].loop);
      check = with_rest(check, *first, in_.regions.reachable(index));
      check.acts_once &= check.cure == OneStep::Claim;
      in_.facts(*first).check = check;
      return;
    }
  }

  bool leaves_loop(std::uint32_t branch) const {
    const BasicBlock& block = blocks_[branch];
    return block.loop != kNone && std::max(block.taken, block.next) >= blocks_[block.loop].loop_end;
  }

  bool always_follows(std::uint32_t block, std::uint32_t start) const {
    while (start != kNone && start != block && in_.regions.spend()) start = in_.regions.join(start);
    return start == block;
  }

  // A sort compares and stores too, but it keeps the old value, in the other element.
  bool swaps(const Operation& read, const Operation& store,
             const std::vector<std::uint32_t>& region) const {
    return std::ranges::any_of(region, [&](std::uint32_t index) {
      return std::ranges::any_of(blocks_[index].operations, [&](const Operation& other) {
        return is_store(other) && &other != &store && other.space == store.space &&
               in_.facts(other).from_parameters == in_.facts(store).from_parameters &&
               in_.same_value(other.src[1], read.dst[0]);
      });
    });
  }

  // What else a thread does that has passed the test.
  Check with_rest(Check check, const Operation& store,
                  const std::vector<std::uint32_t>& region) const {
    for (const std::uint32_t index : region) {
      for (const Operation& other : blocks_[index].operations) {
        if (&other == &store || !in_.regions.spend()) continue;
        check.acts_once |= counts(other, region) || other.op == Op::Service;
        if (!other.accesses_memory() || in_.facts(other).role == Role::Load) continue;
        check.guards_more = true;
        const bool frees = in_.same_address(other, store) && !same(other.src[1], store.src[1]);
        check.acts_once |= frees || other.is_atomic(AtomicOp::Add) ||
                           other.is_atomic(AtomicOp::Inc) || other.is_atomic(AtomicOp::Dec) ||
                           read_of(other, in_.reads_behind(other.src[1])) != nullptr;
      }
    }
    check.guards_more |= check.acts_once;
    return check;
  }

  // `++mine`, for use after the region.
  bool counts(const Operation& operation, const std::vector<std::uint32_t>& region) const {
    if (operation.op != Op::Arithmetic || flow_.is_stable(operation.dst[0])) return false;
    const Operation* sum =
        operation.computes(Opcode::Move) ? flow_.definition(operation.src[0]) : &operation;
    return sum != nullptr && sum->computes(Opcode::Add) &&
           std::ranges::any_of(flow_.reads(operation.dst[0].offset), [&](const Mention& read) {
             return in_.regions.spend(region.size()) && std::ranges::count(region, read.block) == 0;
           });
  }

  const Analysis& in_;
  std::vector<BasicBlock>& blocks_;
  const DataFlow& flow_;
};

}  // namespace

void find_checks(const Analysis& analysis) { CheckFinder(analysis).run(); }

}  // namespace warpbox::ptx
