// Some bytes with a type, and the way to their fields and elements.
#pragma once

#include "debug/expression/arithmetic.h"
#include "debug/expression/expression.h"

namespace warpbox::debug::expr {

struct Object {
  Type type;
  std::uint64_t address = 0;
  /// The bytes of what is not in the GPU's memory, such as threadIdx. `address` is then into these.
  std::optional<std::span<const std::byte>> held;
  unsigned first_bit = 0, width = 0;  ///< Of a bit-field.
  std::uint64_t repeats = 0;          ///< The N of `a[i]@N`.
};

/// From its start to the end of the variable or allocation that it lies in.
std::uint64_t bytes_left(const Object& object, const ThreadView& thread);
/// Of a scalar or a reference. Throws Refusal.
Bits read_scalar(const Object& object, const ThreadView& thread);

Object field_of(const Object& object, Type type, std::uint64_t bit_offset, unsigned width);
Object element_of(const Object& array, std::uint64_t index);
/// The elements from where a pointer points, as an array of unknown length.
Object elements_at(Type pointer, std::uint64_t address);

/// By its type or its `@`; 0 if neither says.
std::uint64_t stated_length(const Object& array);
/// With none stated, it has all the elements that fit in its variable or allocation.
std::uint64_t length_of(const Object& array, const ThreadView& thread);
std::uint64_t bytes_of(const Object& object, const ThreadView& thread);

}  // namespace warpbox::debug::expr
