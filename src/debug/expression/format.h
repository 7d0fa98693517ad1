// Values in words.
#pragma once

#include "debug/expression/object.h"

namespace warpbox::debug::expr {

/// gdb's letters, as in `print/x`.
enum class Format : char {
  Natural = 0,
  Hex = 'x',
  Binary = 't',
  Signed = 'd',
  Unsigned = 'u',
  Character = 'c',
};

/// Takes a "/x" off the front of the text. Throws Refusal for an unknown letter.
Format take_format(std::string_view& text);

/// "{x = 1, y = {2, 3}}". A large one is cut short. Throws Refusal.
std::string value_text(const Object& object, Format format, const ThreadView& thread);

}  // namespace warpbox::debug::expr
