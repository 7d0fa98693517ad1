// What each address is computed from, for the checkers that name the cause of a bad one.
#include <algorithm>

#include "ptx/passes/dependences.h"

namespace warpbox::ptx {
namespace {

/// By register: whether its value is computed from the result of an operation that `is_source`.
template <class Test>
std::vector<bool> downstream(const Analysis& in, Test is_source) {
  std::vector<bool> reached(in.body.registers.size());
  std::vector<Operation*> pending;
  for (BasicBlock& block : in.body.blocks) {
    for (Operation& operation : block.operations) {
      if (is_source(operation)) pending.push_back(&operation);
    }
  }
  while (!pending.empty()) {
    Operation* operation = pending.back();
    pending.pop_back();
    for (const Operand result : operation->destinations()) {
      if (reached[result.offset]) continue;
      reached[result.offset] = true;
      for (const Mention& read : in.flow.reads(result.offset)) {
        if (read.operation->op == Op::Arithmetic) pending.push_back(read.operation);
      }
    }
  }
  return reached;
}

bool is_position(const Operation& operation) {
  using enum SpecialRegister;
  const auto which = static_cast<SpecialRegister>(operation.variant);
  return operation.op == Op::Special && (which == ThreadX || which == ThreadY || which == ThreadZ ||
                                         which == BlockX || which == BlockY || which == BlockZ);
}

bool points_into_stack(const Analysis& in, Operand value, unsigned depth = 4) {
  const Operation* source = in.flow.definition(in.original(value));
  if (source == nullptr || depth == 0) return false;
  return source->computes(Opcode::Bounds) ||
         ((source->computes(Opcode::Add) || source->computes(Opcode::ScaledAdd)) &&
          points_into_stack(in, source->src[0], depth - 1));
}

template <class Visit>
void for_each_access(const Analysis& in, Visit visit) {
  for (const BasicBlock& block : in.body.blocks) {
    for (const Operation& operation : block.operations) {
      if (operation.accesses_memory()) visit(operation, in.facts(operation));
    }
  }
}

bool is_in(const std::vector<bool>& registers, Operand operand) {
  return is_register(operand) && registers[operand.offset];
}

void name_dynamic_shared(const Analysis& in) {
  constexpr std::size_t kMostNames = 16;
  const std::vector<std::string>& names = in.body.dynamic_shared_names;
  for (std::size_t number = 1; number < std::min(names.size(), kMostNames); ++number) {
    const std::vector<bool> named = downstream(in, [&](const Operation& each) {
      return each.computes(Opcode::Rename) && in.constants.value_of(each.src[1]) == number;
    });
    for_each_access(in, [&](const Operation& access, AccessFacts& facts) {
      if (is_in(named, access.src[0])) facts.dynamic_shared_name = names[number];
    });
  }
}

}  // namespace

void find_address_sources(const Analysis& analysis) {
  const std::vector<bool> placed = downstream(analysis, is_position);
  const std::vector<bool> from_data = downstream(analysis, [](const Operation& each) {
    return each.enters || (each.op != Op::Arithmetic && each.op != Op::Special);
  });
  const std::vector<bool> counted = downstream(analysis, [&](const Operation& each) {
    return each.op == Op::Arithmetic && !analysis.flow.is_stable(each.dst[0]);
  });
  for_each_access(analysis, [&](const Operation& access, AccessFacts& facts) {
    const Operand address = access.src[0];
    facts.address_from_data = is_in(from_data, address);
    facts.address_by_position =
        is_in(placed, address) && !facts.address_from_data && !is_in(counted, address);
    facts.stores_local_address = access.op == Op::Store && access.size == 8 && access.vector == 1 &&
                                 points_into_stack(analysis, access.src[1]);
  });
  name_dynamic_shared(analysis);
}

}  // namespace warpbox::ptx
