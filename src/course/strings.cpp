#include "course/strings.h"

#include <fmt/core.h>

#include <algorithm>

namespace warpbox::course {

bool contains(const std::vector<std::string>& words, const std::string& word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

std::string join(const std::vector<std::string>& words, std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (i > 0) text += separator;
    text += words[i];
  }
  return text;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    pieces.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::string trim(std::string_view text) {
  constexpr std::string_view kBlank = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kBlank);
  if (first == std::string_view::npos) return "";
  return std::string(text.substr(first, text.find_last_not_of(kBlank) - first + 1));
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string indent(std::string_view text, std::string_view prefix) {
  std::string indented;
  for (const std::string& line : split(text, '\n')) {
    indented += fmt::format("{}{}\n", line.empty() ? "" : prefix, line);
  }
  return indented;
}

std::string first_lines(std::string_view text, std::size_t count) {
  constexpr std::size_t kWidth = 400;
  std::string kept;
  for (; count > 0 && !text.empty(); --count) {
    const std::string_view line = text.substr(0, text.find('\n'));
    kept += fmt::format("{}{}\n", line.substr(0, kWidth), line.size() > kWidth ? "..." : "");
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  if (text.empty()) return kept;
  return kept +
         fmt::format("... and {} more lines\n", 1 + std::count(text.begin(), text.end() - 1, '\n'));
}

std::string shell_word(const std::string& text) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./,:@";
  if (!text.empty() && text.find_first_not_of(kPlain) == std::string::npos) return text;
  return "'" + replace_all(text, "'", R"('\'')") + "'";
}

}  // namespace warpbox::course
