// Arithmetic on the four bytes or the two halves of a word, such as __vadd4 and __dp4a.
#pragma once

#include "common.h"

namespace __warpbox {

/// The `index`th `Part` of a word, from the low end.
template <class Part>
WARPBOX_DEVICE int part(unsigned word, int index) {
  return static_cast<Part>(word >> index * 8 * sizeof(Part));
}

template <class Part>
WARPBOX_DEVICE int saturate(int x) {
  const int span = 1 << 8 * sizeof(Part), least = static_cast<Part>(-1) < 0 ? -span / 2 : 0;
  return x < least ? least : x >= least + span ? least + span - 1 : x;
}

/// Adds up the products of the parts of `x` with the bytes of `y` from `first_byte` on.
template <class Part, class Byte>
WARPBOX_DEVICE unsigned dot(unsigned x, unsigned y, int first_byte, unsigned sum) {
  for (int i = 0; i < 4 / sizeof(Part); i++) {
    sum += part<Part>(x, i) * part<Byte>(y, first_byte + i);
  }
  return sum;
}

}  // namespace __warpbox

// In a formula, `a` and `b` are one part of each operand.
#define WARPBOX_PACKED_AS(name, Type, formula, combine)                           \
  WARPBOX_DEVICE unsigned name(unsigned x, unsigned y = 0) {                      \
    typedef Type Part;                                                            \
    const int bits = 8 * sizeof(Part);                                            \
    unsigned result = 0;                                                          \
    for (int i = 0; i * bits < 32; i++) {                                         \
      const int a = __warpbox::part<Part>(x, i), b = __warpbox::part<Part>(y, i); \
      const unsigned value = (formula) & ((1 << bits) - 1);                       \
      result += combine;                                                          \
    }                                                                             \
    return result;                                                                \
  }
#define WARPBOX_PACKED(name, sign, formula)                               \
  WARPBOX_PACKED_AS(__v##name##2, sign short, formula, value << i * bits) \
  WARPBOX_PACKED_AS(__v##name##4, sign char, formula, value << i * bits)
#define WARPBOX_PACKED_SIGNS(name, formula) \
  WARPBOX_PACKED(name##s, signed, formula) WARPBOX_PACKED(name##u, unsigned, formula)
#define WARPBOX_PACKED_ORDER(name, test) \
  WARPBOX_PACKED_SIGNS(cmp##name, -(test)) WARPBOX_PACKED_SIGNS(set##name, test)

WARPBOX_PACKED(add, unsigned, a + b)
WARPBOX_PACKED(sub, unsigned, a - b)
WARPBOX_PACKED(neg, signed, -a)
WARPBOX_PACKED(abs, signed, a < 0 ? -a : a)
WARPBOX_PACKED(addss, signed, __warpbox::saturate<Part>(a + b))
WARPBOX_PACKED(addus, unsigned, __warpbox::saturate<Part>(a + b))
WARPBOX_PACKED(subss, signed, __warpbox::saturate<Part>(a - b))
WARPBOX_PACKED(subus, unsigned, __warpbox::saturate<Part>(a - b))
WARPBOX_PACKED(negss, signed, __warpbox::saturate<Part>(-a))
WARPBOX_PACKED(absss, signed, __warpbox::saturate<Part>(a < 0 ? -a : a))
WARPBOX_PACKED(haddu, unsigned, (a + b) >> 1)
WARPBOX_PACKED(cmpeq, unsigned, -(a == b))
WARPBOX_PACKED(cmpne, unsigned, -(a != b))
WARPBOX_PACKED(seteq, unsigned, a == b)
WARPBOX_PACKED(setne, unsigned, a != b)
WARPBOX_PACKED_SIGNS(avg, (a + b + (a + b >= 0)) >> 1)
WARPBOX_PACKED_SIGNS(absdiff, a > b ? a - b : b - a)
WARPBOX_PACKED_SIGNS(min, a < b ? a : b)
WARPBOX_PACKED_SIGNS(max, a > b ? a : b)
WARPBOX_PACKED_ORDER(lt, a < b)
WARPBOX_PACKED_ORDER(le, a <= b)
WARPBOX_PACKED_ORDER(gt, a > b)
WARPBOX_PACKED_ORDER(ge, a >= b)
WARPBOX_PACKED_AS(__vsads2, short, a > b ? a - b : b - a, value)
WARPBOX_PACKED_AS(__vsads4, signed char, a > b ? a - b : b - a, value)
WARPBOX_PACKED_AS(__vsadu2, unsigned short, a > b ? a - b : b - a, value)
WARPBOX_PACKED_AS(__vsadu4, unsigned char, a > b ? a - b : b - a, value)

#define WARPBOX_DOT(name, sign, Part, first_byte, First, Second)                                   \
  WARPBOX_DEVICE sign int name(First x, Second y, sign int sum) {                                  \
    return __warpbox::dot<sign Part, sign char>(__builtin_bit_cast(unsigned, x),                   \
                                                __builtin_bit_cast(unsigned, y), first_byte, sum); \
  }
#define WARPBOX_DOTS(name, Part, first_byte, Vector)                \
  WARPBOX_DOT(name, signed, Part, first_byte, int, int)             \
  WARPBOX_DOT(name, unsigned, Part, first_byte, unsigned, unsigned) \
  WARPBOX_DOT(name, signed, Part, first_byte, Vector, char4)        \
  WARPBOX_DOT(name, unsigned, Part, first_byte, u##Vector, uchar4)
WARPBOX_DOTS(__dp4a, char, 0, char4)
WARPBOX_DOTS(__dp2a_lo, short, 0, short2)
WARPBOX_DOTS(__dp2a_hi, short, 2, short2)
