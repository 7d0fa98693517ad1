// Follows values to and from each memory access, to fill in its AccessFacts.
//
// The analyses ignore the order of operations: a register counts as everything that is ever written
// to it. That errs on the safe side, and compilers write most registers only once.
#include <algorithm>
#include <bit>

#include "ptx/addresses.h"
#include "ptx/passes/dependences.h"
#include "ptx/passes/passes.h"

namespace warpbox::ptx {
namespace {

using enum Opcode;
using Registers = std::vector<bool>;

/// `fed_by` lists the nearest loads among this many values, which keeps long sums cheap.
constexpr std::size_t kMaxTracedValues = 128;

/// Whether the operation hands bits on unchanged, although it may cut, extend or join them.
bool only_moves(const Operation& operation) {
  const bool resizes = operation.computes(Convert) && is_integer(operation.formula.type) &&
                       is_integer(operation.formula.source) && !operation.formula.saturate;
  return resizes || operation.computes(Move) || operation.computes(Extract) ||
         operation.computes(Insert);
}

/// What an address may be derived from. Each further bit stands for one parameter or variable.
using Origins = std::uint64_t;
constexpr Origins kUnknown = 1, kPrivate = 2;
constexpr unsigned kFirstRootBit = 2;

class OriginFinder {
 public:
  OriginFinder(Body& body, const DataFlow& flow, Context& context)
      : flow_(flow), constants_(context.constants), origins_(body.registers.size()) {
    std::vector<Operation*> pending;
    for (auto block = body.blocks.rbegin(); block != body.blocks.rend(); ++block) {
      for (auto operation = block->operations.rbegin(); operation != block->operations.rend();
           ++operation) {
        pending.push_back(&*operation);
      }
    }
    while (!pending.empty()) {
      Operation& operation = *pending.back();
      pending.pop_back();
      for (const Operand result : operation.destinations()) {
        context.work.spend();
        const Origins added = result.wide ? of_result(operation) & ~origins_[result.offset] : 0;
        if (added == 0) continue;
        origins_[result.offset] |= added;
        for (const Mention& read : flow.reads(result.offset)) pending.push_back(read.operation);
      }
    }
  }

  void describe(const Operation& access, AccessFacts& facts) {
    if (access.space == Space::Shared || access.space == Space::Local ||
        access.space == Space::Parameter) {
      return;
    }
    const Origins origins = of(access.src[0]);
    const bool far = extend(access.offset, Type::S32) != static_cast<std::uint64_t>(access.offset);
    facts.from_unknown = origins == 0 || (origins & kUnknown) != 0 || far;
    for (std::size_t index = 0; index < roots_.size(); ++index) {
      if ((origins >> (kFirstRootBit + index) & 1) == 0) continue;
      const LaunchRow& root = *constants_.launch_row(roots_[index]);
      if (root.value == LaunchValue::Variable) facts.from_variables.push_back(root.variable);
      if (root.value == LaunchValue::Parameter) {
        facts.from_parameters.push_back(static_cast<std::uint32_t>(root.offset));
      }
    }
  }

 private:
  Origins of(Operand value) {
    if (!value.wide) return 0;
    if (is_register(value)) return origins_[value.offset];
    if (const auto bits = constants_.value_of(value)) {
      if ((*bits & kWindowMask) == 0) return *bits >> 32 != 0 ? kUnknown : 0;
      return *bits < kFunctionWindow ? kPrivate : 0;
    }
    const LaunchRow& row = *constants_.launch_row(value);
    if (row.value != LaunchValue::Variable && row.size != 8) return 0;
    const std::size_t index = std::find_if(roots_.begin(), roots_.end(),
                                           [&](Operand root) { return same(root, value); }) -
                              roots_.begin();
    if (kFirstRootBit + index == 64) return kUnknown;
    if (index == roots_.size()) roots_.push_back(value);
    return Origins{1} << (kFirstRootBit + index);
  }

  /// A pointer that is aligned by dividing and multiplying is still that pointer.
  Origins of_scaled(Operand value) {
    if (!value.wide || !is_register(value)) return 0;
    const auto writes = flow_.writes(value.offset);
    const bool shrunk =
        writes.size() > 4 || std::any_of(writes.begin(), writes.end(), [](const Mention& write) {
          return write.operation->computes(ShiftRight) || write.operation->computes(Divide);
        });
    return shrunk ? of(value) : 0;
  }

  Origins of_result(const Operation& operation) {
    if (operation.op == Op::Special) return operation.is_pure() ? kPrivate : 0;
    if (operation.op == Op::Load && operation.size < 8) return 0;
    if (operation.op != Op::Arithmetic) return kUnknown;
    const Operand a = operation.src[0], b = operation.src[1], c = operation.src[2];
    switch (operation.formula.opcode) {
      case Move:
      case Bounds:
      case Rename:
      case Not:
      case Negate:
      case Absolute:
      case ShiftRight:
      case Divide: return of(a);
      case Add:
      case Subtract:
      case Select:
      case Minimum:
      case Maximum: return of(a) | of(b);
      case And: return of(a) | (constants_.value_of(b) ? 0 : of(b));
      case Or:
      case Xor: return constants_.value_of(b) ? of(a) | of(b) : kUnknown;  // It may join halves.
      case Remainder: return of(a) & kUnknown;
      case ShiftLeft:
      case Multiply: return of_scaled(a) | of_scaled(b);
      case MultiplyAdd: return of_scaled(a) | of_scaled(b) | of(c);
      case MultiplyWide:
      case MultiplyAddWide: return of(c);
      case ScaledAdd: return operation.formula.mode == 32 ? kUnknown : of(a) | of_scaled(b);
      case Unset: return 0;
      case Convert: return a.wide ? kUnknown : 0;
      default: return kUnknown;
    }
  }

  const DataFlow& flow_;
  const ConstantPool& constants_;
  std::vector<Origins> origins_;  ///< By register.
  std::vector<Operand> roots_;
};

class FactFinder {
 public:
  FactFinder(Body& body, Context& context)
      : body_(body),
        flow_(body),
        origins_(body, flow_, context),
        constants_(context.constants),
        work_(context.work),
        visited_by_(body.registers.size(), kNone) {}

  void run() {
    std::vector<Operation*> accesses;
    std::vector<Operand> expected, conditions;
    Registers uniform(body_.registers.size()), floating(body_.registers.size());
    for (BasicBlock& block : body_.blocks) {
      for (Operation& operation : block.operations) {
        if (operation.accesses_memory()) {
          operation.target = accesses.size();
          accesses.push_back(&operation);
        }
        if (operation.op == Op::Branch) conditions.push_back(operation.src[0]);
        if (operation.op == Op::Atomic &&
            static_cast<AtomicOp>(operation.variant) == AtomicOp::Cas) {
          expected.push_back(operation.src[1]);
        }
        mark_uniform(operation, uniform);
        mark_floating(operation, floating);
      }
    }
    const Registers seeds = upstream(std::move(expected), [](const Operation& operation) {
      return only_moves(operation) || operation.computes(Convert);
    });
    const Registers steers = upstream(std::move(conditions), [](const Operation& operation) {
      return operation.op == Op::Arithmetic || operation.op == Op::WarpSync ||
             operation.op == Op::Barrier;
    });

    for (Operation* access : accesses) {
      AccessFacts& facts = body_.accesses.emplace_back();
      origins_.describe(*access, facts);
      facts.uniform_address = !is_register(access->src[0]) || uniform[access->src[0].offset];
      facts.part_of_copy = access->mark != CopyMark::None;
      facts.updates_bit_field = access->mark == CopyMark::BitField;
      facts.seeds_cas = any(access->destinations(), seeds);
      facts.steers_branch = any(access->destinations(), steers);
      facts.holds_float = access->type == ValueType::Float ||
                          any(access->destinations(), floating, access->size) ||
                          any(access->sources().subspan(1), floating, access->size);
      if (access->op == Op::Store) facts.fed_by = loads_feeding(*access);
      facts.role = role_of(*access);
    }
    ControlRegions regions(body_);
    const Analysis analysis{
        .body = body_, .flow = flow_, .constants = constants_, .regions = regions};
    find_address_sources(analysis);
    find_checks(analysis);
    find_dependences(analysis);
  }

 private:
  /// Whether any of the operands is marked and, if a size is given, fills its row.
  static bool any(std::span<const Operand> operands, const Registers& marked, unsigned size = 0) {
    return std::any_of(operands.begin(), operands.end(), [&](Operand operand) {
      return is_register(operand) && marked[operand.offset] &&
             (size == 0 || size == (operand.wide ? 8U : 4U));
    });
  }

  Role role_of(const Operation& access) const {
    if (access.op != Op::Atomic) return access.op == Op::Load ? Role::Load : Role::Store;
    if (access.is_atomic(AtomicOp::Exchange) && access.dst_count == 0) return Role::Store;
    return keeps_word(access) ? Role::Load : Role::Update;
  }

  bool keeps_word(const Operation& atomic) const {
    const std::uint64_t ones = low_mask(8 * atomic.size);
    const auto is = [&](std::uint64_t bits) {
      const auto operand = constants_.value_of(atomic.src[1]);
      return operand && (*operand & ones) == bits;
    };
    const bool has_sign = atomic.type == ValueType::Signed;
    switch (atomic.atomic_op()) {
      case AtomicOp::Add:
      case AtomicOp::Or:
      case AtomicOp::Xor: return is(0);
      case AtomicOp::And: return is(ones);
      case AtomicOp::Min: return is(has_sign ? ones / 2 : ones);
      case AtomicOp::Max: return is(has_sign ? ones / 2 + 1 : 0);
      case AtomicOp::Cas: return same(atomic.src[1], atomic.src[2]);
      default: return false;
    }
  }

  void mark_uniform(Operation& operation, Registers& uniform) const {
    if (!operation.is_pure() || !flow_.is_stable(operation.dst[0])) return;
    const auto special = static_cast<SpecialRegister>(operation.variant);
    if (operation.op == Op::Special &&
        (special == SpecialRegister::ThreadX || special == SpecialRegister::ThreadY ||
         special == SpecialRegister::ThreadZ || special == SpecialRegister::LaneId ||
         special == SpecialRegister::LocalFrame)) {
      return;
    }
    const auto sources = operation.sources();
    uniform[operation.dst[0].offset] =
        std::all_of(sources.begin(), sources.end(),
                    [&](Operand source) { return !is_register(source) || uniform[source.offset]; });
  }

  static void mark_floating(Operation& operation, Registers& floating) {
    if (operation.op != Op::Arithmetic || operation.computes(Math)) return;
    const auto is_real = [](Type type) { return type == Type::F32 || type == Type::F64; };
    if (is_real(operation.formula.type)) floating[operation.dst[0].offset] = true;
    if (!is_real(operation.computes(Convert) ? operation.formula.source : operation.formula.type)) {
      return;
    }
    for (const Operand source : operation.sources()) {
      if (is_register(source)) floating[source.offset] = true;
    }
  }

  /// The registers that reach one of these operands through operations that `passes` accepts.
  Registers upstream(std::vector<Operand> pending, bool (*passes)(const Operation&)) const {
    Registers reached(body_.registers.size());
    while (!pending.empty()) {
      const Operand value = pending.back();
      pending.pop_back();
      if (!is_register(value) || reached[value.offset]) continue;
      reached[value.offset] = true;
      for (const Mention& write : flow_.writes(value.offset)) {
        const auto sources = write.operation->sources();
        if (passes(*write.operation)) pending.insert(pending.end(), sources.begin(), sources.end());
      }
    }
    return reached;
  }

  std::vector<std::uint32_t> loads_feeding(Operation& store) {
    std::vector<std::uint32_t> loads, values;
    const auto visit = [&](std::span<const Operand> operands) {
      for (const Operand operand : operands) {
        if (!is_register(operand) || visited_by_[operand.offset] == store.target) continue;
        visited_by_[operand.offset] = store.target;
        values.push_back(operand.offset);
      }
    };
    visit(store.sources().subspan(1));
    for (std::size_t index = 0; index < std::min(values.size(), kMaxTracedValues); ++index) {
      const auto writes = flow_.writes(values[index]);
      work_.spend(writes.size());
      for (const Mention& write : writes.first(std::min(writes.size(), kMaxTracedValues))) {
        if (write.operation->op == Op::Load && loads.size() < kMaxTracedValues) {
          loads.push_back(write.operation->target);
        }
        if (write.operation->op == Op::Arithmetic) visit(write.operation->sources());
      }
    }
    std::sort(loads.begin(), loads.end());
    loads.erase(std::unique(loads.begin(), loads.end()), loads.end());
    return loads;
  }

  Body& body_;
  DataFlow flow_;
  OriginFinder origins_;
  const ConstantPool& constants_;
  Budget& work_;
  std::vector<std::uint32_t> visited_by_;  ///< By register: the last store whose search saw it.
};

}  // namespace

void find_access_facts(Body& body, Context& context) { FactFinder(body, context).run(); }

}  // namespace warpbox::ptx
