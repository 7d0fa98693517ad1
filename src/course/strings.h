// Small operations on text that feedback is made with.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpbox::course {

bool contains(const std::vector<std::string>& words, const std::string& word);
std::string join(const std::vector<std::string>& words, std::string_view separator);
/// A separator at the very end starts no further piece.
std::vector<std::string> split(std::string_view text, char separator);
std::string trim(std::string_view text);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
std::string indent(std::string_view text, std::string_view prefix);
/// The first lines, each of a readable length, and how many more there were.
std::string first_lines(std::string_view text, std::size_t count);
/// One word of a shell command.
std::string shell_word(const std::string& text);

}  // namespace warpbox::course
