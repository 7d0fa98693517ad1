// What the names mean at one statement.
#pragma once

#include "debug/expression/tree.h"

namespace warpbox::debug::expr {

/// A variable, a built-in index, or else a constant.
struct Meaning {
  const compile::SourceVariable* variable = nullptr;
  /// The way on from the variable, which is `this`, to a field or a lambda's capture.
  base::Words fields;
  std::optional<Builtin> builtin;
  Type type;
  Bits bits = 0;
};

/// One spelling for "Box<int, 8U>" and "Box<int,8>": no spaces, and no suffixes on numbers.
std::string plain_name(std::string_view name);

/// It takes each name as a `plain_name`. A name that C++ would not find may
/// still leave out its namespace or class; if it could then mean two things, that is a Refusal.
class Scope {
 public:
  Scope(const compile::DebugInfo& info, std::optional<std::uint32_t> statement, const Types& types);

  std::optional<Meaning> value(std::string_view name) const;
  /// Nothing if a value hides it.
  std::optional<Type> type(std::string_view name) const;
  /// Whether a `<` after this name starts its arguments.
  bool is_template(std::string_view name) const;
  /// Whether the program has a function of this name, in any class or namespace.
  bool is_function(std::string_view name) const;
  /// Whether a call here would find one.
  bool is_visible_function(std::string_view name) const;
  /// What a macro stands for. `is_field` is for a name after `.` or `->`.
  std::optional<std::string_view> macro(const std::string& name, bool is_field) const;

  /// All that have a value, the closest first.
  base::Words value_names() const;
  base::Words type_names() const;
  /// Why `value` has found nothing, as a whole message.
  std::string why_unknown(std::string_view name) const;

 private:
  template <class T>
  using Named = std::vector<std::pair<std::string, T>>;

  std::optional<Meaning> visible_value(std::string_view name) const;
  std::optional<Meaning> distant_value(std::string_view name) const;
  std::optional<Meaning> local(std::string_view name) const;
  /// `*this`, and for a lambda the object whose `this` it has captured.
  std::vector<Type> own_objects() const;
  Named<Meaning> globals() const;
  Named<Meaning> enumerators() const;
  Named<Type> named_types() const;
  /// The full names that C++ would try for this one, in order.
  base::Words spellings(std::string_view name) const;
  std::optional<std::string> why_out_of_scope(std::string_view name) const;

  const compile::DebugInfo& info_;
  const Types& types_;
  const compile::Statement* statement_ = nullptr;
  const compile::SourceFunction* function_ = nullptr;
};

}  // namespace warpbox::debug::expr
