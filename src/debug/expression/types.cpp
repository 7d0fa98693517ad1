#include "debug/expression/types.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "debug/expression/refuse.h"

namespace warpbox::debug::expr {
namespace {

struct BasicType {
  Kind kind;
  const char* name;
  unsigned size;
};

/// In the order of `Basic`.
constexpr BasicType kBasicTypes[] = {
    {Kind::Void, "void", 0},
    {Kind::Bool, "bool", 1},
    {Kind::Signed, "char", 1},
    {Kind::Signed, "signed char", 1},
    {Kind::Unsigned, "unsigned char", 1},
    {Kind::Signed, "short", 2},
    {Kind::Unsigned, "unsigned short", 2},
    {Kind::Signed, "int", 4},
    {Kind::Unsigned, "unsigned int", 4},
    {Kind::Signed, "long", 8},
    {Kind::Unsigned, "unsigned long", 8},
    {Kind::Signed, "long long", 8},
    {Kind::Unsigned, "unsigned long long", 8},
    {Kind::Float, "__half", 2},
    {Kind::Float, "float", 4},
    {Kind::Float, "double", 8},
    {Kind::Struct, "uint3", 12},
    {Kind::Struct, "dim3", 12},
};

bool is_long_long(Type type) { return base::contains(type->name, "long long"); }

bool fits_in_64_bits(Type type) { return type->size <= 8 && std::has_single_bit(type->size); }

/// Compilers store such an enum as unsigned, but it is promoted to `int` all the same.
bool is_enum_of_ints(Type type) {
  return !type->enumerators.empty() && std::ranges::all_of(type->enumerators, [&](const auto& e) {
    return e.second >= 0 && std::in_range<std::int32_t>(e.second);
  });
}

}  // namespace

Type Type::element() const { return (*table)[source->element]; }

Types::Types(const compile::DebugInfo& info) : programs_(info.types) {
  for (const BasicType& basic : kBasicTypes) {
    SourceType type{.kind = basic.kind, .name = basic.name, .size = basic.size};
    if (basic.kind == Kind::Struct) {
      const compile::TypeIndex part = (*this)[Basic::Unsigned].index;
      type.fields = {{"x", part, 0}, {"y", part, 32}, {"z", part, 64}};
    }
    add(std::move(type));
  }
}

Type Types::operator[](compile::TypeIndex index) const {
  return {this, index,
          index < programs_.size() ? &programs_[index] : &own_[index - programs_.size()]};
}

Type Types::operator[](Basic basic) const {
  return (*this)[static_cast<compile::TypeIndex>(programs_.size() + static_cast<unsigned>(basic))];
}

Type Types::add(SourceType type) {
  own_.push_back(std::move(type));
  return (*this)[static_cast<compile::TypeIndex>(programs_.size() + own_.size() - 1)];
}

Type Types::pointer_to(Type element) {
  return add({.kind = Kind::Pointer, .size = 8, .element = element.index});
}

Type Types::reference_to(Type element) {
  return add({.kind = Kind::Reference, .size = 8, .element = element.index});
}

Type Types::array_of(Type element, std::uint64_t count) {
  constexpr std::uint64_t kLargestArray = std::uint64_t{1} << 48;
  if (element->size == 0) refuse("there is no array of `{}`, which has no size", name_of(element));
  if (count > kLargestArray / element->size) {
    refuse("an array of {} `{}` is larger than any memory", count, name_of(element));
  }
  return add({.kind = Kind::Array,
              .size = count * element->size,
              .element = element.index,
              .count = count});
}

Type Types::promoted(Type type, unsigned width) const {
  if (!is_integer(type)) return type;
  const bool is_signed = type->kind == Kind::Signed;
  const std::uint64_t bits = width != 0 ? width : type->size * 8;
  if (bits < 32 || (bits == 32 && (is_signed || is_enum_of_ints(type)))) return (*this)[Basic::Int];
  if (bits == 32) return (*this)[Basic::Unsigned];
  if (is_long_long(type)) return (*this)[is_signed ? Basic::LongLong : Basic::UnsignedLongLong];
  return (*this)[is_signed ? Basic::Long : Basic::UnsignedLong];
}

Type Types::common(Type a, Type b) const {
  if (a->kind == Kind::Float || b->kind == Kind::Float) {
    const auto is_float_of = [](Type type, unsigned size) {
      return type->kind == Kind::Float && type->size == size;
    };
    if (is_float_of(a, 2) && is_float_of(b, 2)) return a;
    return (*this)[is_float_of(a, 8) || is_float_of(b, 8) ? Basic::Double : Basic::Float];
  }
  if (a->size != b->size) return a->size > b->size ? a : b;
  const bool is_signed = a->kind == Kind::Signed && b->kind == Kind::Signed;
  if (is_long_long(a) || is_long_long(b)) {
    return (*this)[is_signed ? Basic::LongLong : Basic::UnsignedLongLong];
  }
  return a->kind == Kind::Unsigned ? a : b;
}

bool is_integer(Type type) {
  return (type->kind == Kind::Bool || type->kind == Kind::Signed || type->kind == Kind::Unsigned) &&
         fits_in_64_bits(type);
}

bool is_number(Type type) {
  return is_integer(type) || (type->kind == Kind::Float && fits_in_64_bits(type));
}

bool is_scalar(Type type) { return is_number(type) || type->kind == Kind::Pointer; }

bool is_plain_char(Type type) { return type->size == 1 && type->name == "char"; }

bool same_type(Type a, Type b) { return a->size == b->size && name_of(a) == name_of(b); }

std::string name_of(Type type) {
  std::string declarator;
  for (;; type = type.element()) {
    if (type->kind == Kind::Pointer || type->kind == Kind::Reference) {
      declarator.insert(0, type->kind == Kind::Pointer ? "*" : "&");
    } else if (type->kind == Kind::Array) {
      if (declarator.starts_with('*') || declarator.starts_with('&')) {
        declarator = fmt::format("({})", declarator);
      }
      declarator += type->count == 0 ? "[]" : fmt::format("[{}]", type->count);
    } else {
      const bool joined = declarator.empty() || declarator.starts_with('[');
      return fmt::format("{}{}{}", type->name.empty() ? "(unnamed)" : type->name, joined ? "" : " ",
                         declarator);
    }
  }
}

std::vector<Field> fields_of(Type type) {
  std::vector<Field> fields;
  for (const SourceType::Field& field : type->fields) {
    fields.push_back({field.name, (*type.table)[field.type], field.bit_offset, field.bits});
  }
  return fields;
}

base::Words field_names(Type type) {
  base::Words names;
  for (Field& field : fields_of(type)) names.push_back(std::move(field.name));
  return names;
}

std::optional<Field> find_field(Type type, std::string_view name) {
  for (Field& field : fields_of(type)) {
    if (field.name == name) return std::move(field);
  }
  return std::nullopt;
}

}  // namespace warpbox::debug::expr
