#include "debug/expression/scope.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "debug/expression/refuse.h"

namespace warpbox::debug::expr {
namespace {

using compile::SourceVariable;

constexpr std::pair<std::string_view, Builtin> kBuiltins[] = {{"threadIdx", Builtin::Thread},
                                                              {"blockIdx", Builtin::Block},
                                                              {"blockDim", Builtin::BlockDim},
                                                              {"gridDim", Builtin::GridDim}};

constexpr std::pair<std::string_view, Basic> kLibraryTypes[] = {
    {"size_t", Basic::UnsignedLong},  {"ptrdiff_t", Basic::Long},
    {"intptr_t", Basic::Long},        {"uintptr_t", Basic::UnsignedLong},
    {"int8_t", Basic::SignedChar},    {"uint8_t", Basic::UnsignedChar},
    {"int16_t", Basic::Short},        {"uint16_t", Basic::UnsignedShort},
    {"int32_t", Basic::Int},          {"uint32_t", Basic::Unsigned},
    {"int64_t", Basic::Long},         {"uint64_t", Basic::UnsignedLong},
    {"ushort", Basic::UnsignedShort}, {"uint", Basic::Unsigned},
    {"ulong", Basic::UnsignedLong},   {"half", Basic::Half},
    {"__half", Basic::Half}};

constexpr std::pair<std::string_view, std::string_view> kLibraryMacros[] = {
    {"NULL", "nullptr"},
    {"INT_MAX", "2147483647"},
    {"INT_MIN", "(-2147483647 - 1)"},
    {"UINT_MAX", "4294967295u"},
    {"FLT_MAX", "3.40282347e+38f"},
    {"FLT_MIN", "1.17549435e-38f"},
    {"FLT_EPSILON", "1.19209290e-7f"},
    {"DBL_MAX", "1.7976931348623157e+308"},
    {"INFINITY", "(1.0f / 0.0f)"},
    {"M_PI", "3.14159265358979323846"}};

/// "a::b::" of "a::b::c<d::e>".
std::string_view qualifier_of(std::string_view name) {
  int depth = 0;
  for (std::size_t end = name.size(); end >= 2; --end) {
    if (name[end - 1] == '>') ++depth;
    if (name[end - 1] == '<') --depth;
    if (depth <= 0 && name.substr(0, end).ends_with("::")) return name.substr(0, end);
  }
  return {};
}

/// "Box<int>::get" of "Box<int>::get<2>".
std::string name_to_call(const compile::SourceFunction& function) {
  const std::string name = plain_name(function.name);
  return name.substr(0, name.find('<', qualifier_of(name).size()));
}

/// Whether `name` is `full`, perhaps less some of its qualifiers.
bool abbreviates(std::string_view name, std::string_view full) {
  if (!full.ends_with(name)) return false;
  full.remove_suffix(name.size());
  return full.empty() || full.ends_with("::");
}

/// For a word that is too short for `did_you_mean`: a name with one letter more or less.
std::string did_you_mean_short(std::string_view word, const base::Words& names) {
  const auto close = std::ranges::find_if(names, [&](const std::string& name) {
    return (word.size() == 2 && name.size() == 1 && base::contains(word, name)) ||
           (name.size() == word.size() + 1 && base::contains(name, word));
  });
  return close == names.end() ? "" : fmt::format("; did you mean `{}`?", *close);
}

bool is_same(Type a, Type b) { return same_type(a, b); }

/// A header declares its constants again in each file that includes it.
bool is_same(const Meaning& a, const Meaning& b) {
  if (a.variable == nullptr || b.variable == nullptr) return a.bits == b.bits;
  return a.variable->symbol == b.variable->symbol && a.variable->unit == b.variable->unit &&
         a.variable->bits == b.variable->bits;
}

template <class T>
std::optional<T> find_exactly(const std::vector<std::pair<std::string, T>>& all,
                              const base::Words& spellings) {
  for (const std::string& spelling : spellings) {
    for (const auto& [name, found] : all) {
      if (plain_name(name) == spelling) return found;
    }
  }
  return std::nullopt;
}

template <class T>
std::optional<T> find_abbreviated(const std::vector<std::pair<std::string, T>>& all,
                                  std::string_view wanted) {
  std::optional<T> first;
  base::Words names;
  for (const auto& [name, found] : all) {
    if (!abbreviates(wanted, plain_name(name)) || base::contains(names, name)) continue;
    if (first && is_same(*first, found)) continue;
    if (!first) first = found;
    names.push_back(name);
  }
  if (names.size() > 1) refuse("`{}` has several meanings: choose among {}", wanted, listed(names));
  return first;
}

}  // namespace

std::string plain_name(std::string_view name) {
  std::string plain;
  bool in_word = false, in_number = false;
  for (const char c : name) {
    if (!in_word) in_number = std::isdigit(static_cast<unsigned char>(c));
    in_word = base::is_word_character(c);
    const bool is_suffix = in_number && (c == 'u' || c == 'U' || c == 'l' || c == 'L');
    if (c != ' ' && !is_suffix) plain += c;
  }
  return plain;
}

Scope::Scope(const DebugInfo& info, std::optional<std::uint32_t> statement, const Types& types)
    : info_(info), types_(types) {
  if (!statement) return;
  statement_ = &info.statements.at(*statement);
  function_ = &info.functions.at(statement_->function);
}

std::optional<Meaning> Scope::local(std::string_view name) const {
  std::optional<Meaning> innermost;
  if (statement_ == nullptr) return innermost;
  for (const std::uint32_t index : statement_->variables) {
    const SourceVariable& variable = info_.variables[index];
    if (variable.name == name) innermost = Meaning{.variable = &variable};
  }
  return innermost;
}

std::vector<Type> Scope::own_objects() const {
  const std::optional<Meaning> self = local("this");
  if (!self) return {};
  const auto pointee = [](Type type) {
    return type->kind == Kind::Pointer ? type.element() : type;
  };
  std::vector<Type> objects{pointee(types_[self->variable->type])};
  if (const auto captured = find_field(objects[0], "this")) {
    objects.push_back(pointee(captured->type));
  }
  return objects;
}

Scope::Named<Meaning> Scope::globals() const {
  Named<Meaning> all;
  for (const std::uint32_t index : info_.globals) {
    all.emplace_back(info_.variables[index].name, Meaning{.variable = &info_.variables[index]});
  }
  // Each file may have a variable of its own with the same name.
  std::stable_partition(all.begin(), all.end(), [&](const auto& named) {
    return function_ != nullptr && named.second.variable->unit == function_->unit;
  });
  return all;
}

Scope::Named<Meaning> Scope::enumerators() const {
  Named<Meaning> all;
  for (compile::TypeIndex index = 0; index < info_.types.size(); ++index) {
    const Type type = types_[index];
    for (const auto& [name, number] : type->enumerators) {
      const Meaning meaning{.type = type, .bits = static_cast<Bits>(number)};
      all.emplace_back(type->name.empty() ? name : fmt::format("{}::{}", type->name, name),
                       meaning);
      const std::string_view space = qualifier_of(type->name);
      if (!space.empty()) all.emplace_back(fmt::format("{}{}", space, name), meaning);
    }
  }
  return all;
}

Scope::Named<Type> Scope::named_types() const {
  Named<Type> all;
  for (const auto& [name, index] : info_.type_names) all.emplace_back(name, types_[index]);
  for (const auto& [name, basic] : kLibraryTypes) {
    all.emplace_back(name, types_[basic]);
    if (name.ends_with("_t")) all.emplace_back(fmt::format("std::{}", name), types_[basic]);
  }
  for (compile::TypeIndex index = 0; index < info_.types.size(); ++index) {
    const Type type = types_[index];
    if (type->kind == Kind::Struct && !type->name.empty()) all.emplace_back(type->name, type);
  }
  return all;
}

base::Words Scope::spellings(std::string_view name) const {
  if (name.starts_with("::")) return {std::string(name.substr(2))};
  base::Words all;
  const std::string function = function_ != nullptr ? plain_name(function_->name) : "";
  for (std::string_view space = qualifier_of(function); !space.empty();
       space = qualifier_of(space.substr(0, space.size() - 2))) {
    all.push_back(fmt::format("{}{}", space, name));
  }
  all.emplace_back(name);
  return all;
}

std::optional<Meaning> Scope::visible_value(std::string_view name) const {
  // In a lambda, the source's `this` is the captured one.
  if (name != "this") {
    if (auto found = local(name)) return found;
  }
  Meaning path = local("this").value_or(Meaning{});
  for (const Type object : own_objects()) {
    if (find_field(object, name)) {
      path.fields.emplace_back(name);
      return path;
    }
    path.fields.emplace_back("this");
  }
  if (name == "this") return local(name);
  for (const auto& [known, builtin] : kBuiltins) {
    if (name == known) return Meaning{.builtin = builtin};
  }
  if (name == "warpSize") return Meaning{.type = types_[Basic::Int], .bits = 32};
  return find_exactly(globals(), spellings(name));
}

std::optional<Meaning> Scope::distant_value(std::string_view name) const {
  // Whoever types the name of one of this function's variables does not mean some class's.
  if (why_out_of_scope(name)) return std::nullopt;
  if (auto found = find_abbreviated(globals(), name)) return found;
  return find_abbreviated(enumerators(), name);
}

std::optional<Meaning> Scope::value(std::string_view name) const {
  if (auto found = visible_value(name)) return found;
  return distant_value(name);
}

std::optional<Type> Scope::type(std::string_view name) const {
  if (visible_value(name) || why_out_of_scope(name)) return std::nullopt;
  if (function_ != nullptr) {
    const auto argument = function_->type_names.find(std::string(name));
    if (argument != function_->type_names.end()) return types_[argument->second];
  }
  const Named<Type> all = named_types();
  if (auto found = find_exactly(all, spellings(name))) return found;
  if (distant_value(name)) return std::nullopt;
  return find_abbreviated(all, name);
}

bool Scope::is_template(std::string_view name) const {
  if (visible_value(name)) return false;
  const auto has_arguments = [&](const auto& named) {
    return base::contains(named.first, "<") && abbreviates(name, base::before(named.first, "<"));
  };
  return std::ranges::any_of(named_types(), has_arguments) ||
         std::ranges::any_of(globals(), has_arguments);
}

bool Scope::is_function(std::string_view name) const {
  return std::ranges::any_of(info_.functions, [&](const compile::SourceFunction& function) {
    return abbreviates(name, name_to_call(function));
  });
}

bool Scope::is_visible_function(std::string_view name) const {
  const base::Words tried = spellings(name);
  return std::ranges::any_of(info_.functions, [&](const compile::SourceFunction& function) {
    return base::contains(tried, name_to_call(function));
  });
}

std::optional<std::string_view> Scope::macro(const std::string& name, bool is_field) const {
  std::optional<std::string_view> body;
  for (const auto& [known, text] : kLibraryMacros) {
    if (name == known) body = text;
  }
  const compile::SourceMacro* own =
      statement_ != nullptr ? info_.find_macro(name, function_->unit, &statement_->location)
                            : info_.find_macro(name, std::nullopt);
  if (own != nullptr) body = own->body;
  if (!body) return body;
  // If something is declared with this name, then the macro is not in force here.
  const auto has_field = [&](const SourceType& type) {
    return std::ranges::any_of(type.fields, [&](const auto& field) { return field.name == name; });
  };
  const bool is_declared = is_field ? std::ranges::any_of(info_.types, has_field)
                                    : visible_value(name) || why_out_of_scope(name);
  return is_declared ? std::nullopt : body;
}

base::Words Scope::value_names() const {
  base::Words names;
  if (statement_ != nullptr) {
    for (const auto index : statement_->variables) names.push_back(info_.variables[index].name);
    std::ranges::reverse(names);
  }
  for (const Type object : own_objects()) base::append(names, field_names(object));
  for (const auto& builtin : kBuiltins) names.emplace_back(builtin.first);
  names.emplace_back("warpSize");
  for (const Named<Meaning>& group : {globals(), enumerators()}) {
    for (const auto& [name, meaning] : group) {
      names.push_back(name);
      names.push_back(name.substr(qualifier_of(name).size()));
    }
  }
  for (const compile::SourceMacro& macro : info_.macros) {
    const bool is_of_this_unit = function_ == nullptr || macro.unit == function_->unit;
    if (is_of_this_unit && !macro.name.empty()) names.push_back(macro.name);
  }
  return names;
}

base::Words Scope::type_names() const {
  base::Words names;
  if (function_ != nullptr) {
    for (const auto& argument : function_->type_names) names.push_back(argument.first);
  }
  for (auto& named : named_types()) names.push_back(std::move(named.first));
  return names;
}

std::optional<std::string> Scope::why_out_of_scope(std::string_view name) const {
  if (function_ == nullptr) return std::nullopt;
  const std::int64_t here = statement_->location.line;
  std::optional<std::int64_t> line;
  for (const std::uint32_t index : function_->variables) {
    const SourceVariable& variable = info_.variables[index];
    if (variable.name != name) continue;
    if (!line || std::abs(variable.line - here) <= std::abs(*line - here)) line = variable.line;
  }
  if (!line) return std::nullopt;
  if (*line < here) {
    return fmt::format(
        "`{}` is not in scope any more: line {} declares it, in a block that is over", name, *line);
  }
  if (*line > here) {
    return fmt::format("`{}` is not in scope yet: line {} declares it, and this is line {}", name,
                       *line, here);
  }
  return fmt::format("`{}` is not in scope yet: line {} declares it, and has still to run", name,
                     here);
}

std::string Scope::why_unknown(std::string_view name) const {
  if (auto why = why_out_of_scope(name)) return *why;
  if (name.starts_with('$')) {
    return fmt::format(
        "there is no `{}`: the debugger keeps no earlier values, and shows no registers; type the "
        "expression again, or `display` it",
        name);
  }
  if (is_function(name)) return fmt::format("`{}` is a function, which has no value to show", name);
  const std::string unknown = function_ != nullptr
                                  ? fmt::format("there is no `{}` in `{}`", name, function_->name)
                                  : fmt::format("there is no `{}` outside the functions", name);
  base::Words owners;
  for (const compile::SourceFunction& function : info_.functions) {
    const auto has_name = [&](std::uint32_t index) { return info_.variables[index].name == name; };
    if (std::ranges::any_of(function.variables, has_name) &&
        !base::contains(owners, function.name)) {
      owners.push_back(function.name);
    }
  }
  base::Words names = value_names();
  base::append(names, type_names());
  base::append(names, {"bool", "char", "short", "int", "long", "unsigned", "float", "double",
                       "sizeof", "true", "false", "nullptr"});
  const std::string close = did_you_mean(name, names);
  if (!owners.empty()) {
    return fmt::format("{}: it is a variable of {}{}", unknown, listed(owners), close);
  }
  if (!close.empty()) return unknown + close;
  return fmt::format("{}; if it is a variable of the host, the debugger cannot see it{}", unknown,
                     did_you_mean_short(name, value_names()));
}

}  // namespace warpbox::debug::expr
