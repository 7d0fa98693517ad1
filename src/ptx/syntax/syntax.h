// PTX as it was written. Names are views into the text, and nothing is resolved yet.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "ptx/limits.h"
#include "ptx/types.h"

namespace warpbox::ptx::syntax {

/// From the latest `.loc`.
struct Position {
  std::uint32_t file = 0, line = 0, column = 0;
};

/// An operand of an instruction.
struct Argument {
  enum class Kind : std::uint8_t {
    Name,  ///< `name + value`, or `!name`.
    Integer,
    Float,    ///< `value` holds a float's bits.
    Double,   ///< `value` holds a double's bits.
    Address,  ///< `[name + value]`; the name may be empty.
    List,     ///< `{a, b}` or `(a, b)`.
    Pair,     ///< `a|b`.
  };
  Kind kind = Kind::Integer;
  bool negated = false;
  std::string_view name;
  std::uint64_t value = 0;
  std::vector<Argument> items;

  bool is_number() const {
    return kind == Kind::Integer || kind == Kind::Float || kind == Kind::Double;
  }
  /// A number's bits when it is used as this type.
  std::uint64_t bits_as(Type type) const;
};

struct Statement {
  enum class Kind : std::uint8_t { Instruction, Label, Malformed };
  Kind kind = Kind::Instruction;
  bool guard_negated = false;
  std::uint32_t scope = 0;
  Position position;
  std::uint32_t text_line = 0;
  std::string_view text;  ///< The mnemonic, the label, or all of a malformed statement.
  std::string_view guard;
  std::vector<Argument> arguments;
};

enum class StateSpace : std::uint8_t { Register, Parameter, Local, Shared, Global, Constant };

struct Linkage {
  bool external = false;  ///< Defined elsewhere.
  bool visible = false, weak = false;
};

struct Declaration {
  StateSpace space = StateSpace::Register;
  Linkage linkage;
  Type type = Type::U8;
  std::string_view name;
  std::uint32_t scope = 0, alignment = 1;
  std::uint64_t size = 0;
  std::optional<std::uint64_t> range;  ///< `%r<5>` declares `%r0` to `%r4`.
  std::vector<std::byte> initial;
  struct Reference {
    std::uint64_t offset;
    std::string_view name;
    std::uint64_t addend;
  };
  std::vector<Reference> references;  ///< Addresses within the initialiser.
};

struct Function {
  std::string_view name;
  Linkage linkage;
  bool is_kernel = false;
  std::uint32_t text_line = 0, max_threads = 0, min_blocks = 0;
  Position position;  ///< Of its first `.loc`.
  std::vector<Declaration> parameters, results, declarations;
  std::vector<Statement> statements;
  std::vector<std::uint32_t> outer_scope{0};  ///< For each `{ }`; scope 0 is the function's own.
};

/// One translation unit. Only functions with a body are kept.
struct Module {
  std::vector<Function> functions;
  std::vector<Declaration> variables;
  std::vector<std::pair<std::string_view, std::string_view>> aliases;
  std::map<std::uint32_t, std::string> files;
  std::map<std::string, std::vector<std::string>, std::less<>> parameter_names;  ///< By kernel.
  std::map<std::string, std::vector<std::uint64_t>, std::less<>> dimensions;     ///< By variable.
  bool relocatable = false;  ///< Compiled with -rdc.
};

/// What all the units of a program may take together.
struct ParseBudgets {
  Budget text{kMaxTextBytes, "bytes of PTX"};
  Budget items{kMaxSyntaxItems, "statements and operands"};
  Budget initial{kMaxInitialBytes, "bytes of initialised variables"};
};

/// Throws CompileError, except within a function: what is malformed there came from inline PTX,
/// and should only stop the kernels that reach it.
Module parse(std::string_view text, ParseBudgets& budgets);

}  // namespace warpbox::ptx::syntax
