// The names that could come next. The text is unfinished, so it is read backwards from its end.
#include <algorithm>

#include "debug/expression/expression.h"
#include "debug/expression/parser.h"

namespace warpbox::debug {
namespace expr {
namespace {

std::string_view last_word(std::string_view text) {
  std::size_t begin = text.size();
  while (begin > 0 && is_name_character(text[begin - 1])) --begin;
  return text.substr(begin);
}

/// "p->a[i + 1]" of "2 * p->a[i + 1]".
std::string_view last_operand(std::string_view text) {
  std::size_t begin = text.size();
  for (int depth = 0; begin > 0; --begin) {
    const char c = text[begin - 1];
    const bool ends_cast = c == ')' && begin < text.size() && is_name_character(text[begin]);
    if (depth == 0 && ends_cast) break;
    if (c == ')' || c == ']') {
      ++depth;
    } else if (depth > 0) {
      if (c == '(' || c == '[') --depth;
    } else if (text.substr(0, begin).ends_with("->") || text.substr(0, begin).ends_with("::")) {
      --begin;
    } else if (!is_name_character(c) && c != '.') {
      break;
    }
  }
  return text.substr(begin);
}

base::Words fields_after(std::string_view operand, const DebugInfo& info,
                         std::optional<std::uint32_t> statement) {
  try {
    const Parsed parsed(operand, info, statement);
    const Type type = parsed.root->type;
    return field_names(type->kind == Kind::Pointer ? type.element() : type);
  } catch (const Refusal&) {
    return {};
  }
}

/// The next word of each name that goes on from `qualifier`, such as "geo::" or "".
base::Words names_after(std::string_view qualifier, const DebugInfo& info,
                        std::optional<std::uint32_t> statement) {
  const Types types(info);
  const Scope scope(info, statement, types);
  base::Words all = scope.value_names();
  base::append(all, scope.type_names());
  base::append(all, function_names());
  base::Words names;
  for (const std::string& name : all) {
    const std::string full = "::" + name;
    const std::size_t at = full.find("::" + std::string(qualifier));
    if (at == full.npos) continue;
    const auto begin = full.begin() + static_cast<std::ptrdiff_t>(at + 2 + qualifier.size());
    names.emplace_back(begin, std::find_if_not(begin, full.end(), is_name_character));
  }
  return names;
}

}  // namespace
}  // namespace expr

std::vector<std::string> completions(std::string_view text, const DebugInfo& info,
                                     std::optional<std::uint32_t> statement) {
  const std::string_view word = expr::last_word(text);
  text.remove_suffix(word.size());
  base::Words names;
  if (text.ends_with('.') || text.ends_with("->")) {
    text.remove_suffix(text.ends_with('.') ? 1 : 2);
    names = expr::fields_after(expr::last_operand(text), info, statement);
  } else {
    std::string_view qualifier = text.ends_with("::") ? expr::last_operand(text) : "";
    if (qualifier.starts_with("::")) qualifier.remove_prefix(2);
    names = expr::names_after(qualifier, info, statement);
  }
  std::erase_if(names, [&](const auto& name) { return name.empty() || !name.starts_with(word); });
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

}  // namespace warpbox::debug
