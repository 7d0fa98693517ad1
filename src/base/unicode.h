// UTF-8, and how wide its characters are on a terminal.
#pragma once

#include <string>
#include <string_view>

namespace warpbox::base {

inline constexpr char32_t kReplacement = 0xFFFD;

/// Takes one character off the front of `text`, which must not be empty. A byte that starts no
/// valid character is taken alone, as kReplacement.
char32_t take_character(std::string_view& text);
void append_utf8(std::string& text, char32_t character);
bool is_utf8(std::string_view text);

/// The character itself, or a visible stand-in for one that a terminal would obey.
char32_t harmless(char32_t character);
/// Makes a name or a message safe for a terminal: control characters and invalid UTF-8 become
/// visible stand-ins.
std::string printable(std::string_view text);
/// Terminal columns: 0 for a combining mark, 2 for Korean, Chinese, Japanese and emoji.
unsigned columns_of(char32_t character);
std::size_t columns_of(std::string_view text);

}  // namespace warpbox::base
