// Tokens to a tree, by recursive descent. C cannot be parsed without knowing which names are types,
// so names and types are settled on the way.
#pragma once

#include "debug/expression/tokens.h"
#include "debug/expression/typing.h"

namespace warpbox::debug::expr {

/// An expression, with all that its nodes point at.
struct Parsed {
  /// Throws Refusal.
  Parsed(std::string_view text, const compile::DebugInfo& info,
         std::optional<std::uint32_t> statement);

  Types types;
  Typer typer{types};
  Tokens tokens;
  const Node* root = nullptr;
  bool is_postfix = false;  ///< It needs no parentheses before a `.` or a `[`.
};

}  // namespace warpbox::debug::expr
