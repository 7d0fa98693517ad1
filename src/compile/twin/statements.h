// Finds the source's statements in a function that Clang has just made, and nothing has optimised.
//
// There every variable is in memory, and the IR's own values live only within an expression. So the
// code falls into pieces, between which none is live. One statement may be several pieces, as
// `Point p = {x, y};` and `if (a && b)` are, and the source's text says which belong together.
#pragma once

#include "compile/twin/source_file.h"

namespace warpbox::compile {

/// A DILocation.
struct SourcePlace {
  const SourceFile* file = nullptr;  ///< Null if the place is not known.
  const DebugNode* scope = nullptr;
  std::uint32_t line = 0, column = 0;
  std::size_t offset = SourceFile::kUnknown;
};

struct IrStatement {
  std::size_t start = 0;    ///< The line of the IR that it starts at.
  SourcePlace first, last;  ///< The earliest and the latest in the source.
};

/// Says where a variable is: a call of llvm.dbg.declare, or since LLVM 19 a #dbg_declare record.
struct IrDeclaration {
  std::string_view address;  ///< "ptr %x".
  std::string_view variable, expression, location;
};
std::optional<IrDeclaration> declaration_in(std::string_view line);
/// Whether the line is such a declaration, or anything else that is only for debuggers.
bool is_debug_line(std::string_view line);

/// `body` is the lines between the function's braces, and `function` its DISubprogram.
std::vector<IrStatement> find_statements(std::span<const std::string_view> body,
                                         const DebugNode& function, const DebugNodes& nodes,
                                         SourceFiles& files);

}  // namespace warpbox::compile
