// Debug information gives one column for an access and no width. Clang puts it at
//
//   tile[63 - t]     the start of a subscript, a call or a dereference,
//   p->next.value    the last member's name,
//   out[t] += 5      the operator of an assignment or an increment.
//
// From there we scan for the expression that names the memory. The scan knows brackets and
// identifiers and nothing more: at worst an underline is too short or too long.
#include "report/source.h"

#include <warpbox/kinds.h>
#include <warpbox/text.h>

#include <algorithm>

#include "base/files/file_system.h"
#include "base/strings.h"

namespace warpbox::report {
namespace {

constexpr std::string_view kBlanks = " \t";

bool in_name(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return byte >= 0x80 || base::is_word_character(c);
}

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

/// The length of the first of `tokens` that `text` starts with, or 0.
std::size_t leading(std::string_view text, std::initializer_list<std::string_view> tokens) {
  for (std::string_view token : tokens) {
    if (text.starts_with(token)) return token.size();
  }
  return 0;
}

/// Just past the bracket that closes the one at `at`; the line's end if it closes on a later one.
std::size_t past_brackets(std::string_view line, std::size_t at) {
  int depth = 0;
  char quote = 0;
  for (; at < line.size(); ++at) {
    const char c = line[at];
    if (quote != 0) {
      if (c == '\\') ++at;
      if (c == quote) quote = 0;
    } else if (c == '"' || (c == '\'' && !in_name(line[at - 1]))) {
      quote = c;
    } else if (is_one_of(c, "([")) {
      ++depth;
    } else if (is_one_of(c, ")]") && --depth == 0) {
      return at + 1;
    }
  }
  return line.size();
}

/// The length of `<<<grid, block>>>` or `<float>` at the start of `text`, if a call follows it.
std::size_t angle_brackets(std::string_view text) {
  if (text.starts_with("<<<")) {
    const std::size_t close = text.find(">>>");
    return close == std::string_view::npos ? 0 : close + 3;
  }
  const std::size_t close = text.find_first_of(">;()&|?");
  if (!text.starts_with('<') || close == std::string_view::npos) return 0;
  return leading(text.substr(close), {">(", "><<<"}) != 0 ? close + 1 : 0;
}

/// The end of the operand that starts at `at`.
std::size_t operand_end(std::string_view line, std::size_t at) {
  while (at < line.size()) {
    const std::string_view rest = line.substr(at);
    if (in_name(rest[0])) {
      ++at;
    } else if (is_one_of(rest[0], "([")) {
      at = past_brackets(line, at);
    } else if (const std::size_t length = leading(rest, {".", "->", "::"}) + angle_brackets(rest)) {
      at += length;
    } else {
      break;
    }
  }
  return at;
}

std::size_t before_brackets(std::string_view line, std::size_t end) {
  int depth = 0;
  for (; end > 0; --end) {
    if (is_one_of(line[end - 1], ")]")) ++depth;
    if (is_one_of(line[end - 1], "([") && --depth == 0) return end - 1;
  }
  return 0;
}

/// The start of the operand that ends at `end`.
std::size_t operand_begin(std::string_view line, std::size_t end) {
  while (end > 0) {
    const std::string_view before = line.substr(0, end);
    const bool name_follows = end < line.size() && in_name(line[end]);
    if (in_name(before.back()) || before.back() == '.') {
      --end;
    } else if (before.ends_with("->") || before.ends_with("::")) {
      end -= 2;
    } else if (is_one_of(before.back(), ")]") && !name_follows) {  // Not a cast or an `if (...)`.
      end = before_brackets(line, end);
    } else {
      break;
    }
  }
  return end;
}

/// What the assignment or increment at `at` changes.
Span target_before(std::string_view line, std::size_t at) {
  const std::size_t end = line.substr(0, at).find_last_not_of(kBlanks) + 1;
  const bool steps = leading(line.substr(end < 2 ? 0 : end - 2), {"++", "--"}) != 0 && end >= 2;
  std::size_t begin = operand_begin(line, steps ? end - 2 : end);
  while (begin > 0 && line[begin - 1] == '*') --begin;
  return {begin, end};
}

Span span_at(std::string_view line, std::size_t at) {
  const std::string_view rest = line.substr(at);
  if (const std::size_t length = leading(rest, {"==", "!=", "&&", "||"})) return {at, at + length};
  if (leading(rest, {"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="}) != 0) {
    return target_before(line, at);
  }
  if (leading(rest, {"++", "--"}) != 0 && operand_begin(line, at) < at) {
    return {operand_begin(line, at), at + 2};
  }
  if (in_name(rest[0]) || rest.starts_with("<<<")) {
    return {operand_begin(line, at), operand_end(line, at)};
  }
  const std::size_t operand = std::min(line.find_first_not_of("*&+-", at), line.size());
  return {at, operand_end(line, operand)};
}

}  // namespace

const std::vector<std::string_view>& Sources::lines(const std::string& file) {
  const auto [entry, fresh] = files_.try_emplace(file);
  File& source = entry->second;
  if (!fresh) return source.lines;
  if (reader_) source.text = reader_(file).value_or("");
  for (std::string_view rest = source.text; !rest.empty();) {
    source.lines.push_back(rest.substr(0, rest.find('\n')));
    rest.remove_prefix(std::min(rest.size(), source.lines.back().size() + 1));
  }
  return source.lines;
}

std::optional<std::string_view> Sources::line(const SourceLocation& location) {
  if (location.line == 0) return std::nullopt;
  const std::vector<std::string_view>& all = lines(location.file);
  if (location.line > all.size()) return std::nullopt;
  return all[location.line - 1];
}

Span expression_at(std::string_view line, std::uint32_t column) {
  line = line.substr(0, line.find_last_not_of(kBlanks) + 1);
  if (column == 0 || column > line.size()) {
    return {std::min(line.find_first_not_of(kBlanks), line.size()), line.size()};
  }
  const Span span = span_at(line, column - 1);
  return span.begin < span.end ? span : Span{column - 1, column};
}

std::optional<std::string> read_source(const std::string& file) {
  // Reading a pipe or a terminal again would wait for ever, or eat the program's input.
  if (!base::is_regular_file(file)) return std::nullopt;
  try {
    return read_text_file(file);
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

const Site* primary_site(const Finding& finding) {
  if (is_race(finding) && finding.sites.size() >= 2 && finding.sites[1].location.line != 0) {
    return &finding.sites[1];
  }
  for (const Site& site : finding.sites) {
    if (site.location.line != 0) return &site;
  }
  return nullptr;
}

}  // namespace warpbox::report
