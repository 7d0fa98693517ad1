// Small operations on text. A view that is returned points into the argument.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpbox::base {

using Words = std::vector<std::string>;

void append(Words& words, const Words& more);
bool contains(const Words& words, std::string_view word);
std::string join(const Words& words, std::string_view separator);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Whether `word` is in a list of words separated by single spaces.
bool is_one_of(std::string_view word, std::string_view list);

/// All of the text if there is no `mark`.
inline std::string_view before(std::string_view text, std::string_view mark) {
  return text.substr(0, text.find(mark));
}

/// Empty if there is no `mark`.
inline std::string_view after(std::string_view text, std::string_view mark) {
  const auto at = text.find(mark);
  return at == std::string_view::npos ? std::string_view() : text.substr(at + mark.size());
}

inline std::string_view between(std::string_view text, std::string_view open,
                                std::string_view close) {
  return before(after(text, open), close);
}

std::string_view trim(std::string_view text, std::string_view blanks = " \t\n\v\f\r");
/// A separator at the very end makes no empty last piece.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The digits that the text starts with; 0 if there are none.
std::uint64_t leading_number(std::string_view text);
/// A letter, a digit or `_`.
bool is_word_character(char c);

void replace_first(std::string& text, std::string_view from, std::string_view to);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
/// Puts `prefix` before each line that is not empty, and ends each line.
std::string indent(std::string_view text, std::string_view prefix);

}  // namespace warpbox::base
