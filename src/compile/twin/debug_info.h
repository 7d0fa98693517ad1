// What the debugger knows of the source: its types, variables, functions and statements.
//
// One DebugInfo covers all the files of a program. Its parts name each other by their indices.
#pragma once

#include <warpbox/basics.h>

#include <map>
#include <optional>
#include <vector>

namespace warpbox::compile {

using TypeIndex = std::uint32_t;

/// Typedefs and qualifiers are gone, and a base class's fields count as the derived one's.
struct SourceType {
  enum class Kind : std::uint8_t {
    Void,  ///< Also a function, and whatever else has no value to show.
    Bool,
    Signed,
    Unsigned,
    Float,  ///< Of 2 bytes for __half.
    Pointer,
    Reference,
    Array,
    Struct,  ///< Also a class, a union or a lambda.
  };
  struct Field {
    std::string name;
    TypeIndex type = 0;
    std::uint64_t bit_offset = 0;
    std::uint32_t bits = 0;  ///< Not 0 for a bit-field.
  };

  Kind kind = Kind::Void;
  std::string name;         ///< "unsigned int" or "Box<float>". None for a pointer or an array.
  std::uint64_t size = 0;   ///< In bytes.
  TypeIndex element = 0;    ///< What it points at, or is an array of.
  std::uint64_t count = 0;  ///< Of an array; 0 if the source does not say.
  std::vector<Field> fields;
  std::map<std::string, std::int64_t> enumerators;  ///< An enum is an integer with these.
};

struct SourceVariable {
  enum class Storage : std::uint8_t {
    Frame,   ///< A local or a parameter. Its address is at `slot` of its function's table.
    Symbol,  ///< It is in shared, global or constant memory, as `symbol` of `unit`.
    Known,   ///< A constant, an enumerator or a template's argument. Its bytes are `bits`.
  };

  std::string name;  ///< With its namespace or class, if it is in no function.
  TypeIndex type = 0;
  std::uint32_t line = 0;
  Storage storage = Storage::Frame;
  std::uint32_t slot = 0, unit = 0;
  std::string symbol;
  std::uint64_t bits = 0;
};

struct SourceFunction {
  std::string name;  ///< "reduce<float, 256>" or "Queue::push".
  SourceLocation location;
  std::uint32_t last_line = 0;
  bool is_kernel = false;
  std::vector<std::uint32_t> variables;  ///< All that it declares, in order.
  /// Its template arguments that are types, and the typedefs, structs and enums that it declares.
  std::map<std::string, TypeIndex> type_names;
  std::uint32_t unit = 0;
  std::string symbol;
};

/// A place where a thread can stop: no value is half computed there. The three parts of a `for`
/// are three statements.
struct Statement {
  std::uint32_t function = 0;
  SourceLocation location;      ///< Files are named as in findings.
  std::uint32_t last_line = 0;  ///< It may go on over several.
  /// The variables of its function that are in scope and declared before it, outermost first.
  std::vector<std::uint32_t> variables;
};

/// A `#define` of the user's own that takes no arguments, or a -D. One without a name only says
/// that the preprocessor has come to `location`, as at an `#include` or the end of a file.
struct SourceMacro {
  std::string name, body;
  std::uint32_t unit = 0;
  SourceLocation location;
};

struct DebugInfo {
  std::vector<SourceType> types{SourceType{.name = "void"}};
  std::vector<SourceVariable> variables;
  std::vector<SourceFunction> functions;  ///< Only the user's own: libraries have no statements.
  std::vector<Statement> statements;
  std::vector<std::uint32_t> globals;           ///< The variables that are in no function.
  std::map<std::string, TypeIndex> type_names;  ///< Structs, enums and typedefs.
  std::vector<SourceMacro> macros;  ///< Those of a unit are in the preprocessor's order.

  /// The definition that is in force at that place of the unit, or else its next one; null if it
  /// has none. Without a place it is the last, and without a unit the last of any.
  const SourceMacro* find_macro(std::string_view name, std::optional<std::uint32_t> unit,
                                const SourceLocation* place = nullptr) const;
};

}  // namespace warpbox::compile
