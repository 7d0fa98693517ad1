// The types and values of numbers and characters, as C++ reads them.
#pragma once

#include "debug/expression/arithmetic.h"

namespace warpbox::debug::expr {

struct Literal {
  Basic type = Basic::Int;
  Bits bits = 0;
};

// These take a whole token, and throw Refusal.
Literal parse_number(std::string_view text);
Literal parse_character(std::string_view text);

/// A character as it is written between these quotes.
std::string escaped(char c, char quote);

}  // namespace warpbox::debug::expr
