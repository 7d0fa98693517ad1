// One function between decoding and emission: blocks of operations on endlessly many registers.
//
// An operation is an Instruction whose operands have no rows yet. A register operand's `offset` is
// the register's number, and a constant's is its index in the ConstantPool. Only branches are
// conditional: the decoder turns any other guarded instruction into a branch around it.
#pragma once

#include <span>

#include "ptx/alu/formula.h"
#include "ptx/passes/constants.h"

namespace warpbox::ptx {

inline constexpr std::uint32_t kNone = ~std::uint32_t{0};

constexpr Bank bank_of(Type type) {
  return type == Type::Pred ? Bank::Predicate : is_wide(type) ? Bank::Wide : Bank::Narrow;
}
constexpr Type type_of_row(Operand operand) {
  return operand.bank == Bank::Predicate ? Type::Pred : operand.wide ? Type::U64 : Type::U32;
}
constexpr bool is_register(Operand operand) { return operand.bank != Bank::Constant; }
constexpr bool same(Operand a, Operand b) { return a.bank == b.bank && a.offset == b.offset; }

/// What the compiler said about an access through the column of its `.loc`.
enum class CopyMark : std::uint8_t { None, Copy, BitField };

/// A Branch reads the predicate src[0] and ends its block. An Unsupported operation's `target` is
/// an index into Body::refusals, a direct Call's is the function, and an access's is an index into
/// Body::accesses once there are any.
struct Operation : Instruction {
  Formula formula;
  CopyMark mark = CopyMark::None;
  bool indirect = false;  ///< A call whose last argument is the function's address.
  bool enters = false;    ///< Stands for the caller, and writes the parameters. It is not emitted.
  std::vector<Operand> arguments, results;  ///< In place of src and dst, for calls and returns.

  std::span<Operand> sources() {
    return arguments.empty() ? std::span(src.data(), src_count) : std::span(arguments);
  }
  std::span<Operand> destinations() {
    return results.empty() ? std::span(dst.data(), dst_count) : std::span(results);
  }

  bool computes(Opcode opcode) const { return op == Op::Arithmetic && formula.opcode == opcode; }
  bool accesses_memory() const { return op == Op::Load || op == Op::Store || op == Op::Atomic; }
  /// Whether it gives the same result for the same sources, wherever it runs.
  bool is_pure() const {
    if (op != Op::Special) return op == Op::Arithmetic;
    const auto which = static_cast<SpecialRegister>(variant);
    return which != SpecialRegister::ActiveMask && which != SpecialRegister::Clock &&
           which != SpecialRegister::GlobalTimer;
  }

  void set_sources(std::initializer_list<Operand> operands) {
    src = {};
    src_count = 0;
    for (const Operand operand : operands) src[src_count++] = operand;
  }
  /// Makes it arithmetic with the same destination.
  void become(const Formula& what, std::initializer_list<Operand> operands) {
    op = Op::Arithmetic;
    formula = what;
    set_sources(operands);
  }
};

struct BasicBlock {
  std::vector<Operation> operations;
  std::uint32_t next = kNone;   ///< kNone if the last operation leaves the function.
  std::uint32_t taken = kNone;  ///< Where a final Branch goes.
  std::uint32_t location = 0;   ///< Of the jump to `next`.
  std::uint32_t rank = 0;       ///< Its place in the text.

  // Filled in by arrange_blocks.
  std::vector<std::uint32_t> predecessors;
  std::uint32_t loop = kNone;                  ///< The header of the innermost loop around it.
  std::uint32_t preheader = kNone;             ///< For a header, the only way in from outside.
  std::uint32_t loop_end = 0;                  ///< For a header, the first block after its loop.
  std::uint32_t tree_begin = 0, tree_end = 0;  ///< Its subtree of the dominator tree.

  /// Whether every path to the other block passes through this one.
  bool dominates(const BasicBlock& other) const {
    return tree_begin <= other.tree_begin && other.tree_begin < tree_end;
  }
};

struct Body {
  std::vector<BasicBlock> blocks;  ///< The first is the entry, and nothing jumps to it.
  std::vector<Bank> registers;     ///< By number.
  std::vector<std::string> refusals;
  std::vector<AccessFacts> accesses;  ///< They name each other by indices into this same list.
  std::vector<std::uint32_t> shared_variables;
  std::vector<std::string> dynamic_shared_names;
  std::uint32_t local_bytes = 0;

  Operand new_register(Bank bank) {
    registers.push_back(bank);
    return {static_cast<std::uint32_t>(registers.size() - 1), bank, bank == Bank::Wide};
  }
};

}  // namespace warpbox::ptx
