// Copy propagation, constant folding and value numbering, in one walk over the function.
#include <boost/container_hash/hash.hpp>

#include "ptx/passes/simplify.h"

namespace warpbox::ptx {
namespace {

/// Reusing a value keeps its register busy. Beyond this many steps we compute it again.
constexpr std::uint32_t kReuseDistance = 400;

/// A pure step's operation and sources.
using Expression = std::array<std::uint32_t, 5>;

Expression expression_of(const Step& step) {
  Expression expression{step.op == Op::Arithmetic
                            ? pack(step.formula)
                            : ~(step.variant * 2 + (step.dst[0].wide ? 1 : 0))};
  for (unsigned index = 0; index < step.src_count; ++index) {
    expression[index + 1] = step.src[index].offset * 2 + (is_register(step.src[index]) ? 1 : 0);
  }
  return expression;
}

class Propagator {
 public:
  Propagator(Body& body, ConstantPool& constants)
      : body_(body), constants_(constants), flow_(body), replacements_(body.registers.size()) {}

  bool run() {
    std::vector<Block*> decided;
    for (Block& block : body_.blocks) {
      for (Step& step : block.steps) visit(step, block);
      if (block.taken != kNone && !is_register(block.steps.back().src[0])) {
        decided.push_back(&block);
      }
    }
    for (Block* block : decided) {
      const Operand condition = block->steps.back().src[0];
      if ((constants_.value_of(condition) != 0U) != condition.negated) block->next = block->taken;
      block->taken = kNone;
      block->steps.pop_back();
    }
    return !decided.empty();
  }

 private:
  struct Known {
    Operand value;
    const Block* block;
    std::uint32_t position;
  };

  void visit(Step& step, const Block& block) {
    ++position_;
    if (step.op == Op::Return) return;  // Results stay in the frame.
    for (Operand& source : step.sources()) {
      if (!is_register(source) || !replacements_[source.offset]) continue;
      const bool negated = source.negated;
      source = *replacements_[source.offset];
      source.negated = negated;
    }
    if (!fold(step)) apply_algebra(step, flow_, constants_);
    if (!step.is_pure() || !flow_.is_stable(step.dst[0]) || !flow_.has_stable_sources(step)) return;
    if (step.computes(Opcode::Move)) {
      replacements_[step.dst[0].offset] = step.src[0];
      return;
    }
    const Known here{step.dst[0], &block, position_};
    const auto [entry, added] = known_.try_emplace(expression_of(step), here);
    Known& earlier = entry->second;
    if (!added && earlier.block->dominates(block) &&
        position_ - earlier.position < kReuseDistance) {
      replacements_[step.dst[0].offset] = earlier.value;
      earlier.position = position_;
    } else {
      earlier = here;
    }
  }

  /// Computes a step whose sources are all known.
  bool fold(Step& step) {
    if (step.op != Op::Arithmetic || step.computes(Opcode::Move) || step.computes(Opcode::Math)) {
      return false;
    }
    Inputs inputs{};
    for (unsigned index = 0; index < step.src_count; ++index) {
      const auto value = constants_.value_of(step.src[index]);
      if (!value) return false;
      inputs[index] = *value;
    }
    if (divides_integers(step.formula) && extend(inputs[1], step.formula.type) == 0) {
      return false;  // A finding.
    }
    const Type type = type_of_row(step.dst[0]);
    step.become({Opcode::Move, type}, {constants_.number(evaluate(step.formula, inputs), type)});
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
