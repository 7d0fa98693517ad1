// Turns one function's statements into blocks of operations.
//
// Every operand passes through `source` or `destination`, which check its width. That is what lets
// the machine trust a Program. One PTX instruction may become several operations; simplification
// removes those that were not needed.
#pragma once

#include "ptx/passes/passes.h"
#include "ptx/syntax/mnemonic.h"

namespace warpbox::ptx {

inline Rounding take_rounding(Mnemonic& mnemonic) {
  return mnemonic
      .take_any_of<Rounding>({{"rn", Rounding::Nearest},
                              {"rz", Rounding::Zero},
                              {"rm", Rounding::Down},
                              {"rp", Rounding::Up}})
      .value_or(Rounding::Nearest);
}

class Decoder {
 public:
  Decoder(Context& context, std::uint32_t unit, const syntax::Module& module,
          const syntax::Function& function)
      : context_(context), unit_(unit), module_(module), function_(function) {}
  Body run();

 private:
  using Argument = syntax::Argument;
  using Sources = std::initializer_list<Operand>;

  /// What a name stands for within the function.
  struct Binding {
    enum class Kind : std::uint8_t {
      Register,
      Label,
      Local,
      KernelParameter,
      CallParameter,
      Symbol
    };
    Kind kind = Kind::Register;
    Type type = Type::U32;
    /// The first register, the label's block, or an offset in the frame or the kernel's parameters.
    std::uint32_t first = kNone;
    std::uint32_t size = 0;  ///< In bytes; for a range of registers, their number.
    Symbol symbol;
    std::vector<bool> written;  ///< For a call's argument, the rows stored to so far.
    bool spillable = false;     ///< A parameter of the function itself.
  };
  struct Register {
    Operand operand;
    Type type;
  };
  struct Names {
    std::unordered_map<std::string_view, Binding> names, ranges;
  };

  // decode.cpp: statements and blocks.
  void locate_statements();
  void find_labels();
  void decode_statement(const syntax::Statement& statement);
  void decode_instruction(Mnemonic& mnemonic);
  std::uint32_t new_block();
  void start_block(std::uint32_t block);
  void jump(std::uint32_t target);
  void branch(Operand condition, std::uint32_t target);
  void leave(Op op);
  Operation& add(Op op, Sources sources = {}, Sources destinations = {});
  void add_refusal(std::string reason);
  void compute_into(Operand result, const Formula& formula, Sources sources);
  Operand compute(Type result, const Formula& formula, Sources sources);
  Operand compute(const Formula& formula, Sources sources) {
    return compute(formula.type, formula, sources);
  }
  Operand number(std::uint64_t bits, Type type = Type::U32) {
    return context_.constants.number(bits, type);
  }

  // decode_operands.cpp: names and operands.
  Binding& bind(std::uint32_t scope, std::string_view name, Binding binding);
  void declare(const syntax::Declaration& declaration);
  std::uint32_t new_registers(Bank bank, std::uint64_t count);
  Binding new_local(std::uint64_t size, std::uint32_t alignment);
  Binding* find(std::string_view name);
  std::optional<Register> find_register(std::string_view name);
  const Argument& argument(std::size_t index) const;
  void expect_arguments(std::size_t count) const;
  [[noreturn]] void refuse_operand(const Argument& operand) const;
  Operand source(const Argument& operand, Type type);
  Operand source(std::size_t index, Type type) { return source(argument(index), type); }
  Operand loose_source(const Argument& operand, Type type);
  Operand predicate(const Argument& operand);
  Operand destination(const Argument& operand, Type type);
  Register loose_destination(const Argument& operand, Type type);
  void assign(const Argument& operand, Operand value, Type type);
  Operand resize(Operand value, Type from, bool wide);
  Operand address_of(std::string_view name);
  Operand address_of(Symbol symbol, std::string_view name);
  Operand local_address_of(const Binding& local);
  /// The mask of a shuffle or vote that names none.
  Operand implicit_mask();
  std::optional<Operand> special_register(std::string_view name);
  Operand read_special(SpecialRegister which, Type type = Type::U32);

  // decode_arithmetic.cpp and decode_conversions.cpp.
  bool decode_regular(Mnemonic& mnemonic);
  void decode_add(Mnemonic& mnemonic);
  void decode_multiply(Mnemonic& mnemonic);
  void add_with_carry(Mnemonic& mnemonic, bool subtract, Type type, Operand a, Operand b);
  void decode_dot_product(Mnemonic& mnemonic);
  void decode_select(Mnemonic& mnemonic);
  void decode_compare(Mnemonic& mnemonic);
  void decode_move(Mnemonic& mnemonic);
  void decode_convert(Mnemonic& mnemonic);
  void decode_address_space(Mnemonic& mnemonic);
  Operand is_constant(Operand address);
  Operand extract(Operand row, Type type, unsigned bit);
  Operand insert(Operand row, Operand value, Type type, unsigned bit);

  // decode_memory.cpp.
  void decode_load_or_store(Mnemonic& mnemonic);
  void decode_atomic(Mnemonic& mnemonic);
  void decode_fence(Mnemonic& mnemonic);
  void set_address(Operation& access, const Argument& address);
  void add_machine_operation(Operation access);
  bool move_parameter(bool load, const Argument& address, Type type,
                      std::span<const Argument> values);

  // decode_calls.cpp.
  void enter_function();
  void return_from_function();
  void spill_addressed_parameters();
  std::vector<Operand> rows_of(const Binding& parameter) const;
  Operand read_parameter(const Binding& parameter, std::uint64_t offset, Type type);
  void write_parameter(Binding& parameter, std::uint64_t offset, Operand value, Type type);
  Operand call_argument(const Argument& operand, Type type);
  void set_call_result(const Argument& operand, Operand value, Type type);
  void decode_call(Mnemonic& mnemonic);
  void call_function(Operation call, std::span<const Argument> arguments,
                     std::span<const Argument> results);
  void call_undefined(std::string_view name, std::span<const Argument> arguments,
                      std::span<const Argument> results);

  // decode_threads.cpp.
  void decode_control(Mnemonic& mnemonic);
  void decode_statement_mark();
  void decode_barrier(Mnemonic& mnemonic);
  void decode_warp(Mnemonic& mnemonic);

  Context& context_;
  std::uint32_t unit_;
  const syntax::Module& module_;
  const syntax::Function& function_;

  Body body_;
  std::vector<Names> scopes_;
  std::vector<std::uint32_t> locations_;  ///< By statement.
  std::uint32_t block_ = 0, return_block_ = kNone, ranks_ = 0;
  const syntax::Statement* statement_ = nullptr;
  std::uint32_t scope_ = 0, location_ = 0;
  Operand carry_;  ///< The flag that add.cc writes and addc reads.
};

/// The rows that carry a parameter or result between functions.
constexpr std::uint64_t rows_for(std::uint64_t bytes) { return (bytes + 7) / 8; }
std::size_t total_rows(const std::vector<syntax::Declaration>& parameters);

}  // namespace warpbox::ptx
