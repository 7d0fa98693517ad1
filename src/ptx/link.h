// Gives every function and variable of all the units its place in the Program, and finds it by
// name.
#pragma once

#include <unordered_map>

#include "ptx/program.h"
#include "ptx/syntax/syntax.h"

namespace warpbox::ptx {

struct Symbol {
  enum class Kind : std::uint8_t { Function, Variable, Shared };
  Kind kind = Kind::Function;
  std::uint32_t index = 0;  ///< Into Program::functions, variables or shared_variables.
  bool weak = false;
};

class Linker {
 public:
  /// Fills in the program's variables and the names of its functions.
  /// `original` is as in LoadOptions.
  Linker(const std::vector<syntax::Module>& modules, Program& program, const Program* original);

  bool links_twin() const { return original_ != nullptr; }

  /// Looks in the unit itself, then at what the others make visible.
  std::optional<Symbol> find(std::uint32_t unit, std::string_view name) const;
  /// For a variable declared within a function.
  Symbol add_private_variable(std::uint32_t unit, const syntax::Declaration& declaration);

  const syntax::Function& definition(std::uint32_t function) const {
    return *definitions_[function];
  }
  /// Only a function whose address is taken can be called through a pointer.
  std::uint64_t take_address(std::uint32_t function);
  bool is_address_taken(std::uint32_t function) const { return address_taken_[function]; }

 private:
  using Table = std::unordered_map<std::string_view, Symbol>;

  void define(std::uint32_t unit, std::string_view name, syntax::Linkage linkage, Symbol symbol);
  bool adopt(std::uint32_t unit, std::string_view name, syntax::Linkage linkage, Symbol::Kind kind);
  void define_all(std::uint32_t unit, const syntax::Module& module);
  std::uint32_t number_of_next_function(std::uint32_t unit, std::string_view name) const;
  Symbol add_variable(std::uint32_t unit, const syntax::Declaration& declaration);
  void resolve_initialiser(const syntax::Declaration& declaration, std::uint32_t variable);

  const std::vector<syntax::Module>& modules_;
  Program& program_;
  const Program* original_;
  std::vector<Table> units_;
  Table visible_;
  Table common_;  ///< The first weak definition of each name among the relocatable units.
  std::vector<const syntax::Function*> definitions_;
  std::vector<bool> address_taken_;
  Budget initial_bytes_{kMaxInitialBytes, "bytes of initialised variables"};
};

}  // namespace warpbox::ptx
