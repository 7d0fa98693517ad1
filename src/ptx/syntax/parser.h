// A recursive-descent parser for PTX. parser.cpp has the structure of a module, and
// parse_values.cpp has numbers, operands and variables.
#pragma once

#include "ptx/syntax/lexer.h"
#include "ptx/syntax/syntax.h"

namespace warpbox::ptx::syntax {

struct SyntaxError : CompileError {
  using CompileError::CompileError;
};

class Parser {
 public:
  Parser(std::string_view text, ParseBudgets& budgets) : lexer_(text), budgets_(budgets) {}
  Module module();

 private:
  [[noreturn]] void fail(std::string_view expected) const;
  void expect(std::string_view text);
  std::string_view name();
  std::string string();

  void module_item();
  void file();
  void pragma();
  void function(Linkage linkage);
  std::vector<Declaration> parameter_list();
  void tuning(Function& function);
  void body(Function& function);
  void body_item(Function& function, std::uint32_t scope);
  void location(Function& function);
  void instruction(Statement& statement);
  std::string_view skip_statement(const Token& first);

  Argument number();
  Argument constant(std::uint32_t depth = 0, int binding = 0);
  Argument unary_constant(std::uint32_t depth);
  std::uint64_t integer();
  std::uint32_t small_integer();
  std::uint64_t optional_offset();
  Argument argument(std::uint32_t depth = 0);

  std::optional<StateSpace> state_space();
  Declaration attributes(StateSpace space);
  std::vector<std::uint64_t> declarator(Declaration& declaration);
  void declarations(const Declaration& common, std::vector<Declaration>& into);
  std::uint64_t initialiser(Declaration& variable, const std::vector<std::uint64_t>& strides,
                            std::size_t depth, std::uint64_t offset);
  void initial_value(Declaration& variable, std::uint64_t offset);
  void initial_address(Declaration& variable, std::uint64_t offset);

  Lexer lexer_;
  ParseBudgets& budgets_;
  Module module_;
  Position position_;
  std::uint32_t open_lists_ = 0;  ///< The `{` of the current statement that are still open.
  bool in_call_ = false;          ///< A `(` starts a list rather than a constant.
};

}  // namespace warpbox::ptx::syntax
