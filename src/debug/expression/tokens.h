// Text to tokens, with macros expanded.
#pragma once

#include "debug/expression/scope.h"

namespace warpbox::debug::expr {

struct Token {
  enum class Kind : std::uint8_t { Name, Number, Character, Mark, End };

  Kind kind = Kind::End;
  std::string text;
  std::size_t begin = 0, end = 0;  ///< In Tokens::text.
  std::string macro;               ///< The one that was typed, if it comes from any.
};

struct Tokens {
  std::string text;         ///< As the compiler would see it, after the macros.
  std::vector<Token> list;  ///< The last one is an End.
};

/// Throws Refusal, also for a text or an expansion that is too long.
Tokens tokenize(std::string_view text, const Scope& scope);

bool is_name_character(char c);

}  // namespace warpbox::debug::expr
