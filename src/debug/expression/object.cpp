#include "debug/expression/object.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "debug/expression/refuse.h"

namespace warpbox::debug::expr {

std::uint64_t bytes_left(const Object& object, const ThreadView& thread) {
  if (!object.held) return thread.bytes_from(object.address);
  return object.held->size() - std::min<std::uint64_t>(object.address, object.held->size());
}

Bits read_scalar(const Object& object, const ThreadView& thread) {
  // A packed bit-field of 64 bits can touch nine bytes.
  std::array<std::byte, 9> buffer{};
  const unsigned width = object.width != 0 ? std::min(object.width, 64U) : object.type->size * 8;
  const std::span bytes(buffer.data(), (object.first_bit + width + 7) / 8);
  if (!object.held) {
    thread.read(object.address, bytes);
  } else if (bytes.size() <= bytes_left(object, thread)) {
    std::memcpy(bytes.data(), object.held->data() + object.address, bytes.size());
  } else {
    refuse("that part of the value is not known");
  }
  Bits bits = 0;
  std::memcpy(&bits, buffer.data(), sizeof bits);
  if (object.first_bit != 0) {
    bits = bits >> object.first_bit | std::to_integer<Bits>(buffer[8]) << (64 - object.first_bit);
  }
  return widen(bits, width, object.type->kind == Kind::Signed);
}

Object field_of(const Object& object, Type type, std::uint64_t bit_offset, unsigned width) {
  return {.type = type,
          .address = object.address + bit_offset / 8,
          .held = object.held,
          .first_bit = static_cast<unsigned>(bit_offset % 8),
          .width = width};
}

Object element_of(const Object& array, std::uint64_t index) {
  const Type type = array.type.element();
  return {.type = type, .address = array.address + index * type->size, .held = array.held};
}

Object elements_at(Type pointer, std::uint64_t address) {
  return {.type = pointer, .address = address};
}

std::uint64_t stated_length(const Object& array) {
  return array.repeats != 0 ? array.repeats : array.type->count;
}

std::uint64_t length_of(const Object& array, const ThreadView& thread) {
  if (stated_length(array) != 0) return stated_length(array);
  const Type element = array.type.element();
  if (element->size == 0 || element->kind == Kind::Void) return 0;
  return bytes_left(array, thread) / element->size;
}

std::uint64_t bytes_of(const Object& object, const ThreadView& thread) {
  if (object.width != 0) return (object.first_bit + object.width + 7) / 8;
  if (object.type->kind != Kind::Array) return object.type->size;
  return length_of(object, thread) * object.type.element()->size;
}

}  // namespace warpbox::debug::expr
