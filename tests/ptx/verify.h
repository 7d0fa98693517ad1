// Checks the promises that program.h makes to the machine. The fuzzer uses it too.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <stdexcept>

#include "ptx/addresses.h"
#include "ptx/program.h"

namespace warpbox::ptx::test {

class Verifier {
 public:
  explicit Verifier(const Program& program) : program_(program) {}

  /// Throws std::logic_error.
  void run() {
    require(program_.constants.size() >= kWideRowBytes, "the constants start with zeros");
    for (const Function& function : program_.functions) check_function(function);
    for (const Kernel& kernel : program_.kernels) check_kernel(kernel);
    for (const Variable& variable : program_.variables) {
      require(variable.initial.size() <= variable.size, "an initialiser fits its variable");
      for (const Variable::Pointer& pointer : variable.pointers) {
        require(pointer.offset + 8 <= variable.size && pointer.variable < program_.variables.size(),
                "an initial pointer is valid");
      }
    }
  }

 private:
  static void require(bool condition, const char* promise) {
    if (!condition) throw std::logic_error(std::string("broken promise: ") + promise);
  }
  static bool is_row(Operand operand) { return operand.bank != Bank::Predicate; }
  static bool is_narrow(Operand operand) { return is_row(operand) && !operand.wide; }
  static bool is_predicate(Operand operand) {
    return operand.bank == Bank::Predicate || operand.bank == Bank::Constant;
  }

  void check_operand(Operand operand, bool written) const {
    const std::size_t bytes = operand.bank == Bank::Predicate ? kPredicateBytes
                              : operand.wide                  ? kWideRowBytes
                                                              : kNarrowRowBytes;
    const std::array<std::size_t, 4> sizes{
        program_.constants.size(), function_->narrow_rows * kNarrowRowBytes,
        function_->wide_rows * kWideRowBytes, function_->predicates * kPredicateBytes};
    require(operand.offset + bytes <= sizes[static_cast<unsigned>(operand.bank)],
            "an operand lies within its bank");
    require(operand.offset % std::min<std::size_t>(bytes, 32) == 0, "rows are aligned");
    require(
        operand.bank == Bank::Constant ? !written : operand.wide == (operand.bank == Bank::Wide),
        "an operand suits its bank");
  }

  void check_wide_rows(const std::vector<Operand>& rows, bool written) const {
    for (const Operand row : rows) {
      check_operand(row, written);
      require(row.wide, "calls pass wide rows");
    }
  }

  void check_function(const Function& function) {
    function_ = &function;
    require(function.entry < function.end && function.end <= program_.code.size(),
            "a function has code");
    require(function.local_bytes % 16 == 0 && function.local_bytes <= kMaxLocalBytes,
            "a local frame is aligned and bounded");
    check_wide_rows(function.parameters, true);
    check_wide_rows(function.results, true);
    const Instruction& last = program_.code[function.end - 1];
    require(
        !last.guarded && (last.op == Op::Branch || last.op == Op::Return || last.op == Op::Exit),
        "no function runs off its end");
    for (std::uint32_t pc = function.entry; pc < function.end; ++pc) {
      check_instruction(program_.code[pc]);
    }
  }

  void check_instruction(const Instruction& in) const {
    require(in.location < program_.locations.size(), "a location is valid");
    require(in.src_count <= in.src.size() && in.dst_count <= in.dst.size(), "operands fit");
    for (unsigned index = 0; index < in.src_count; ++index) check_operand(in.src[index], false);
    for (unsigned index = 0; index < in.dst_count; ++index) check_operand(in.dst[index], true);
    if (in.guarded) check_operand(in.guard, false);
    require(!in.guarded || is_predicate(in.guard), "a guard is a predicate");
    switch (in.op) {
      case Op::Arithmetic:
        return require(in.handler != nullptr && in.dst_count == 1,
                       "arithmetic has a handler and a result");
      case Op::Special:
        return require(in.dst_count == 1 && is_row(in.dst[0]), "a special register goes to a row");
      case Op::Load:
      case Op::Store:
      case Op::Atomic: return check_access(in);
      case Op::Branch:
        return require(in.target >= function_->entry && in.target < function_->end,
                       "a branch stays in its function");
      case Op::Call: return check_call(in);
      case Op::Sleep:
        return require(in.src_count == 1 && is_narrow(in.src[0]), "a sleep has a length");
      case Op::Barrier:
        return require(in.variant == 0 || (in.dst_count == 1 && is_predicate(in.src[0]) &&
                                           is_narrow(in.dst[0]) == (in.variant == 1)),
                       "a reduction has its operands");
      case Op::WarpSync: return check_warp_operation(in);
      default: return;
    }
  }

  void check_access(const Instruction& in) const {
    require(in.src_count >= 1 && in.src[0].wide, "an address is wide");
    require(std::has_single_bit(in.size) && in.size <= 8 && std::has_single_bit(in.vector) &&
                in.size * in.vector <= 16,
            "an access has a size");
    const auto holds = [&](Operand row) {
      return is_row(row) &&
             (in.op == Op::Atomic ? row.wide == (in.size == 8) : row.wide || in.size < 8);
    };
    require(std::all_of(&in.src[1], in.src.data() + in.src_count, holds) &&
                std::all_of(in.dst.data(), in.dst.data() + in.dst_count, holds),
            "rows are wide enough for the data");
    if (in.op == Op::Load) require(in.dst_count == in.vector, "a load has its results");
    if (in.op == Op::Store) require(in.src_count == in.vector + 1, "a store has its data");
    require(in.target < program_.accesses.size(), "an access has facts");
    const AccessFacts& facts = program_.accesses[in.target];
    for (const std::uint32_t pc : facts.fed_by) {
      require(pc < program_.code.size() && program_.code[pc].op == Op::Load,
              "stores are fed by loads");
    }
    for (const std::uint32_t variable : facts.from_variables) {
      require(variable < program_.variables.size(), "an origin is a variable");
    }
  }

  void check_call(const Instruction& in) const {
    require(in.target < program_.calls.size(), "a call is listed");
    const Call& call = program_.calls[in.target];
    check_wide_rows(call.arguments, false);
    check_wide_rows(call.results, true);
    if (call.indirect) {
      return require(in.src_count == 1 && in.src[0].wide, "an indirect call has an address");
    }
    require(call.function < program_.functions.size(), "a callee exists");
    const Function& callee = program_.functions[call.function];
    require(!callee.is_kernel && callee.parameters.size() == call.arguments.size() &&
                callee.results.size() == call.results.size(),
            "a call fits its callee");
  }

  static void check_warp_operation(const Instruction& in) {
    const auto which = static_cast<WarpOp>(in.variant);
    require(in.src_count >= 1 && is_narrow(in.src[0]), "a member mask is narrow");
    if (which == WarpOp::Sync) return;
    const bool votes = which >= WarpOp::VoteAll && which <= WarpOp::Ballot;
    require(in.dst_count >= 1 && is_narrow(in.dst[0]) == (!votes || which == WarpOp::Ballot),
            "a warp operation has its result");
    require(in.dst_count == 1 || in.dst[1].bank == Bank::Predicate,
            "a second result is a predicate");
    require(votes ? is_predicate(in.src[1]) : is_row(in.src[1]), "a warp operation has its source");
    require(which >= WarpOp::VoteAll ||
                (in.src_count == 4 && std::all_of(in.src.begin(), in.src.end(), is_narrow)),
            "a shuffle reads narrow rows");
  }

  void check_kernel(const Kernel& kernel) {
    require(
        kernel.function < program_.functions.size() && kernel.location < program_.locations.size(),
        "a kernel's indices are valid");
    function_ = &program_.functions[kernel.function];
    for (const std::uint32_t index : kernel.functions) {
      const Function& function = program_.functions.at(index);
      const bool refuses =
          std::any_of(&program_.code[function.entry], program_.code.data() + function.end,
                      [](const Instruction& in) { return in.op == Op::Unsupported; });
      require(!refuses || !kernel.unsupported.empty(), "unsupported code refuses the launch");
    }
    for (const LaunchRow& row : kernel.launch_rows) {
      check_operand(row.row, false);
      require(row.row.bank == Bank::Constant && row.row.offset >= kWideRowBytes,
              "a launch row is a constant of its own");
      require(row.value != LaunchValue::Variable || row.variable < program_.variables.size(),
              "a launch row names a variable");
      require(row.value != LaunchValue::Parameter ||
                  (row.offset >= 0 && row.offset + row.size <= kernel.parameter_bytes),
              "a launch row lies within the parameters");
    }
    for (const Kernel::SharedSlot& slot : kernel.shared) {
      require(std::uint64_t{slot.offset} + program_.shared_variables.at(slot.variable).size <=
                  kernel.shared_bytes,
              "a shared variable fits");
    }
  }

  const Program& program_;
  const Function* function_ = nullptr;
};

inline void verify(const Program& program) { Verifier(program).run(); }

}  // namespace warpbox::ptx::test
