// The types of an expression: the program's, C's own, and pointers to and arrays of those.
#pragma once

#include <deque>

#include "base/strings.h"
#include "compile/twin/debug_info.h"

namespace warpbox::debug::expr {

using compile::SourceType;
using Kind = SourceType::Kind;

class Types;

/// A handle, which is valid for as long as its table.
struct Type {
  const Types* table = nullptr;
  compile::TypeIndex index = 0;
  const SourceType* source = nullptr;

  const SourceType* operator->() const { return source; }
  Type element() const;
};

enum class Basic : std::uint8_t {
  Void,
  Bool,
  Char,
  SignedChar,
  UnsignedChar,
  Short,
  UnsignedShort,
  Int,
  Unsigned,
  Long,
  UnsignedLong,
  LongLong,
  UnsignedLongLong,
  Half,
  Float,
  Double,
  Uint3,
  Dim3,
};

class Types {
 public:
  explicit Types(const compile::DebugInfo& info);
  Types(const Types&) = delete;

  Type operator[](compile::TypeIndex index) const;
  Type operator[](Basic basic) const;
  Type pointer_to(Type element);
  Type reference_to(Type element);
  /// A count of 0 is an unknown one. Throws Refusal if it would be larger than any memory.
  Type array_of(Type element, std::uint64_t count);

  /// C's integer promotion. `width` is that of a bit-field, or 0.
  Type promoted(Type type, unsigned width = 0) const;
  /// C's usual arithmetic conversions, of two promoted types.
  Type common(Type a, Type b) const;

 private:
  Type add(SourceType type);

  const std::vector<SourceType>& programs_;
  std::deque<SourceType> own_;  ///< Their indices go on after the program's.
};

/// With `bool` and enums.
bool is_integer(Type type);
bool is_number(Type type);
/// A number or an address: its value fits in 64 bits.
bool is_scalar(Type type);
bool is_plain_char(Type type);
bool same_type(Type a, Type b);

/// "float *" or "int (*)[4]".
std::string name_of(Type type);

struct Field {
  std::string name;
  Type type;
  std::uint64_t bit_offset = 0;
  unsigned width = 0;  ///< Not 0 for a bit-field.
};

/// None, unless it is a struct.
std::vector<Field> fields_of(Type type);
base::Words field_names(Type type);
std::optional<Field> find_field(Type type, std::string_view name);

}  // namespace warpbox::debug::expr
