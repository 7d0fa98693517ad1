// Copy propagation, constant folding and value numbering, in one walk over the function.
#include <boost/container_hash/hash.hpp>

#include "ptx/passes/simplify.h"

namespace warpbox::ptx {
namespace {

/// Reusing a value keeps its register busy. Beyond this many operations we compute it again.
constexpr std::uint32_t kReuseDistance = 400;

/// What a pure operation computes, and from which sources.
using Expression = std::array<std::uint32_t, 5>;

Expression expression_of(const Operation& operation) {
  Expression expression{operation.op == Op::Arithmetic
                            ? pack(operation.formula)
                            : ~(operation.variant * 2 + (operation.dst[0].wide ? 1 : 0))};
  for (unsigned index = 0; index < operation.src_count; ++index) {
    expression[index + 1] =
        operation.src[index].offset * 2 + (is_register(operation.src[index]) ? 1 : 0);
  }
  return expression;
}

class Propagator {
 public:
  Propagator(Body& body, ConstantPool& constants)
      : body_(body), constants_(constants), flow_(body), replacements_(body.registers.size()) {}

  bool run() {
    std::vector<BasicBlock*> decided;
    for (BasicBlock& block : body_.blocks) {
      for (Operation& operation : block.operations) visit(operation, block);
      if (block.taken != kNone && !is_register(block.operations.back().src[0])) {
        decided.push_back(&block);
      }
    }
    for (BasicBlock* block : decided) {
      const Operand condition = block->operations.back().src[0];
      if ((constants_.value_of(condition) != 0U) != condition.negated) block->next = block->taken;
      block->taken = kNone;
      block->operations.pop_back();
    }
    return !decided.empty();
  }

 private:
  struct Known {
    Operand value;
    const BasicBlock* block;
    std::uint32_t position;
  };

  void visit(Operation& operation, const BasicBlock& block) {
    ++position_;
    if (operation.op == Op::Return) return;  // Results stay in the frame.
    for (Operand& source : operation.sources()) {
      if (!is_register(source) || !replacements_[source.offset]) continue;
      const bool negated = source.negated;
      source = *replacements_[source.offset];
      source.negated = negated;
    }
    if (!fold(operation) && !widen_unset(operation)) apply_algebra(operation, flow_, constants_);
    if (!operation.is_pure() || !flow_.is_stable(operation.dst[0]) ||
        !flow_.has_stable_sources(operation)) {
      return;
    }
    if (operation.computes(Opcode::Move)) {
      replacements_[operation.dst[0].offset] = operation.src[0];
      return;
    }
    const Known here{operation.dst[0], &block, position_};
    const auto [entry, added] = known_.try_emplace(expression_of(operation), here);
    Known& earlier = entry->second;
    if (!added && earlier.block->dominates(block) &&
        position_ - earlier.position < kReuseDistance) {
      replacements_[operation.dst[0].offset] = earlier.value;
      earlier.position = position_;
    } else {
      earlier = here;
    }
  }

  /// Computes an operation whose sources are all known.
  bool fold(Operation& operation) {
    if (operation.op != Op::Arithmetic || operation.computes(Opcode::Move) ||
        operation.computes(Opcode::Math) || operation.computes(Opcode::Unset) ||
        operation.computes(Opcode::Rename)) {
      return false;
    }
    Inputs inputs{};
    for (unsigned index = 0; index < operation.src_count; ++index) {
      const auto value = constants_.value_of(operation.src[index]);
      if (!value) return false;
      inputs[index] = *value;
    }
    if (divides_integers(operation.formula) && extend(inputs[1], operation.formula.type) == 0) {
      return false;  // A finding.
    }
    const Type type = type_of_row(operation.dst[0]);
    operation.become({Opcode::Move, type},
                     {constants_.number(evaluate(operation.formula, inputs), type)});
    return true;
  }

  /// An unset struct's members are made from one unset byte, by converting and repeating it. That
  /// is no work of the program's.
  bool widen_unset(Operation& operation) {
    const Operation* unset =
        operation.op == Op::Arithmetic ? flow_.definition(operation.src[0]) : nullptr;
    if (unset == nullptr || !unset->computes(Opcode::Unset) ||
        operation.location != unset->location || operation.src_count > 2 ||
        operation.dst[0].bank == Bank::Predicate || is_register(unset->src[0]) ||
        is_register(unset->src[1])) {
      return false;
    }
    const Operand number = unset->src[1];
    Operation constant = operation;
    constant.src[0] = unset->src[0];
    if (!fold(constant)) return false;
    const Type type = type_of_row(operation.dst[0]);
    operation.become(
        {Opcode::Unset, type},
        {constant.src[0], constants_.number(constants_.value_of(number).value_or(0), type)});
    return true;
  }

  Body& body_;
  ConstantPool& constants_;
  DataFlow flow_;
  std::vector<std::optional<Operand>> replacements_;  ///< By register.
  std::unordered_map<Expression, Known, boost::hash<Expression>> known_;
  std::uint32_t position_ = 0;
};

}  // namespace

bool propagate_values(Body& body, ConstantPool& constants) {
  return Propagator(body, constants).run();
}

}  // namespace warpbox::ptx
