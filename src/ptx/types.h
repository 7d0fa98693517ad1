// PTX's scalar types. A type belongs to an instruction, not to a register: registers hold bits.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace warpbox::ptx {

/// The untyped `.b32` and its kin count as unsigned.
enum class Type : std::uint8_t { Pred, U8, U16, U32, U64, S8, S16, S32, S64, F16, F16x2, F32, F64 };

constexpr unsigned bits_of(Type type) {
  constexpr std::array<std::uint8_t, 13> kBits{1, 8, 16, 32, 64, 8, 16, 32, 64, 16, 32, 32, 64};
  return kBits[static_cast<unsigned>(type)];
}

constexpr unsigned bytes_of(Type type) { return bits_of(type) / 8; }
constexpr bool is_signed(Type type) {
  return type == Type::S8 || type == Type::S16 || type == Type::S32 || type == Type::S64;
}
constexpr bool is_float(Type type) {
  return type == Type::F16 || type == Type::F16x2 || type == Type::F32 || type == Type::F64;
}
constexpr bool is_integer(Type type) { return type != Type::Pred && !is_float(type); }
constexpr bool is_wide(Type type) { return bits_of(type) == 64; }

constexpr Type unsigned_type(unsigned bits) {
  return bits == 8 ? Type::U8 : bits == 16 ? Type::U16 : bits == 32 ? Type::U32 : Type::U64;
}

/// The type of the whole row that holds a value of this type.
constexpr Type row_type(Type type) {
  return type == Type::Pred ? Type::Pred : is_wide(type) ? Type::U64 : Type::U32;
}

constexpr std::uint64_t low_mask(unsigned bits) {
  return bits >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << bits) - 1;
}

/// Replaces whatever lies above the type's bits with zeros or copies of its sign.
constexpr std::uint64_t extend(std::uint64_t value, Type type) {
  const unsigned spare = 64 - bits_of(type);
  if (!is_signed(type)) return value << spare >> spare;
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(value << spare) >> spare);
}

/// Reads a type's name without its dot, such as "u32".
constexpr std::optional<Type> type_named(std::string_view name) {
  if (name == "pred") return Type::Pred;
  if (name == "f16x2") return Type::F16x2;
  if (name.size() < 2) return std::nullopt;
  const std::string_view bits = name.substr(1);
  const int size = bits == "32" ? 2 : bits == "64" ? 3 : bits == "16" ? 1 : bits == "8" ? 0 : -1;
  if (size < 0) return std::nullopt;
  if (name[0] == 'u' || name[0] == 'b') {
    return std::array{Type::U8, Type::U16, Type::U32, Type::U64}[size];
  }
  if (name[0] == 's') return std::array{Type::S8, Type::S16, Type::S32, Type::S64}[size];
  if (name[0] == 'f' && size > 0) return std::array{Type::F16, Type::F32, Type::F64}[size - 1];
  return std::nullopt;
}

}  // namespace warpbox::ptx
