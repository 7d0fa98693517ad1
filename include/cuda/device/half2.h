// __half2: two halves in one register, with `x` in the low bits. Also the math functions of both.
#pragma once

#include "half.h"

struct __half2_raw {
  unsigned short x, y;
};

struct __align__(4) __half2 {
  __half2() = default;
  WARPBOX_BOTH constexpr __half2(const __half& low, const __half& high) : x(low), y(high) {}
  WARPBOX_BOTH __half2(const __half2_raw& raw) : x(__half_raw{raw.x}), y(__half_raw{raw.y}) {}
  WARPBOX_BOTH operator __half2_raw() const { return __half2_raw{x.__x, y.__x}; }

  __half x, y;
};

namespace __warpbox {
WARPBOX_BOTH unsigned pack(__half2 pair) { return unsigned{pair.y.__x} << 16 | pair.x.__x; }
WARPBOX_BOTH __half2 unpack(unsigned bits) {
  return {__ushort_as_half(bits), __ushort_as_half(bits >> 16)};
}
}  // namespace __warpbox

WARPBOX_BOTH __half2 make_half2(__half x, __half y) { return {x, y}; }
WARPBOX_BOTH __half2 __halves2half2(__half x, __half y) { return {x, y}; }
WARPBOX_BOTH __half2 __half2half2(__half x) { return {x, x}; }
WARPBOX_BOTH __half2 __float2half2_rn(float x) { return __half2half2(x); }
WARPBOX_BOTH __half2 __floats2half2_rn(float x, float y) { return {x, y}; }
WARPBOX_BOTH __half2 __float22half2_rn(float2 pair) { return {pair.x, pair.y}; }
WARPBOX_BOTH float2 __half22float2(__half2 pair) { return {pair.x, pair.y}; }
WARPBOX_BOTH __half __low2half(__half2 pair) { return pair.x; }
WARPBOX_BOTH __half __high2half(__half2 pair) { return pair.y; }
WARPBOX_BOTH float __low2float(__half2 pair) { return pair.x; }
WARPBOX_BOTH float __high2float(__half2 pair) { return pair.y; }
WARPBOX_BOTH __half2 __low2half2(__half2 pair) { return {pair.x, pair.x}; }
WARPBOX_BOTH __half2 __high2half2(__half2 pair) { return {pair.y, pair.y}; }
WARPBOX_BOTH __half2 __lowhigh2highlow(__half2 pair) { return {pair.y, pair.x}; }
WARPBOX_BOTH __half2 __lows2half2(__half2 a, __half2 b) { return {a.x, b.x}; }
WARPBOX_BOTH __half2 __highs2half2(__half2 a, __half2 b) { return {a.y, b.y}; }

// Most functions of a pair apply another to each half.
#define WARPBOX_PAIRED_1(name, each) \
  WARPBOX_BOTH __half2 name(__half2 a) { return {each(a.x), each(a.y)}; }
#define WARPBOX_PAIRED_2(name, each) \
  WARPBOX_BOTH __half2 name(__half2 a, __half2 b) { return {each(a.x, b.x), each(a.y, b.y)}; }
WARPBOX_PAIRED_1(__hneg2, __hneg)
WARPBOX_PAIRED_1(__habs2, __habs)
WARPBOX_PAIRED_1(__hisnan2, __hisnan)
WARPBOX_PAIRED_2(__hmax2, __hmax)
WARPBOX_PAIRED_2(__hmin2, __hmin)
WARPBOX_PAIRED_2(__hmax2_nan, __hmax_nan)
WARPBOX_PAIRED_2(__hmin2_nan, __hmin_nan)
WARPBOX_PAIRED_2(__h2div, __hdiv)

#define WARPBOX_PAIR_ARITHMETIC(name)                                                       \
  WARPBOX_BOTH __half2 __h##name##2(__half2 a, __half2 b) {                                 \
    using __warpbox::pack;                                                                  \
    unsigned bits;                                                                          \
    WARPBOX_PTX_OR(bits = pack({__h##name(a.x, b.x), __h##name(a.y, b.y)}),                 \
                   #name ".f16x2 %0, %1, %2;"                                               \
                   : "=r"(bits)                                                             \
                   : "r"(pack(a)), "r"(pack(b)));                                           \
    return __warpbox::unpack(bits);                                                         \
  }                                                                                         \
  WARPBOX_BOTH __half2 __h##name##2_rn(__half2 a, __half2 b) { return __h##name##2(a, b); } \
  WARPBOX_PAIRED_2(__h##name##2_sat, __h##name##_sat)
WARPBOX_PAIR_ARITHMETIC(add)
WARPBOX_PAIR_ARITHMETIC(sub)
WARPBOX_PAIR_ARITHMETIC(mul)

WARPBOX_BOTH __half2 __hfma2(__half2 a, __half2 b, __half2 c) {
  using __warpbox::pack;
  unsigned bits;
  WARPBOX_PTX_OR(bits = pack({__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}),
                 "fma.rn.f16x2 %0, %1, %2, %3;"
                 : "=r"(bits)
                 : "r"(pack(a)), "r"(pack(b)), "r"(pack(c)));
  return __warpbox::unpack(bits);
}
WARPBOX_BOTH __half2 __hfma2_sat(__half2 a, __half2 b, __half2 c) {
  return {__hfma_sat(a.x, b.x, c.x), __hfma_sat(a.y, b.y, c.y)};
}
WARPBOX_BOTH __half2 __hfma2_relu(__half2 a, __half2 b, __half2 c) {
  return {__hfma_relu(a.x, b.x, c.x), __hfma_relu(a.y, b.y, c.y)};
}

// A comparison gives 1.0 or 0.0 for each half, 16 bits of mask for each, or whether both hold.
#define WARPBOX_PAIR_TEST(name)                                               \
  WARPBOX_PAIRED_2(__h##name##2, __h##name)                                   \
  WARPBOX_BOTH unsigned __h##name##2_mask(__half2 a, __half2 b) {             \
    return __h##name(a.x, b.x) * 0xffffu | __h##name(a.y, b.y) * 0xffff0000u; \
  }                                                                           \
  WARPBOX_BOTH bool __hb##name##2(__half2 a, __half2 b) {                     \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);                        \
  }
#define WARPBOX_PAIR_COMPARISON(name, symbol)                             \
  WARPBOX_PAIR_TEST(name)                                                 \
  WARPBOX_PAIR_TEST(name##u)                                              \
  WARPBOX_BOTH bool operator symbol(const __half2& a, const __half2& b) { \
    return a.x symbol b.x && a.y symbol b.y;                              \
  }
WARPBOX_PAIR_COMPARISON(eq, ==)
WARPBOX_PAIR_COMPARISON(ne, !=)
WARPBOX_PAIR_COMPARISON(lt, <)
WARPBOX_PAIR_COMPARISON(le, <=)
WARPBOX_PAIR_COMPARISON(gt, >)
WARPBOX_PAIR_COMPARISON(ge, >=)

WARPBOX_HALF_OPERATOR(__half2, +, __hadd2)
WARPBOX_HALF_OPERATOR(__half2, -, __hsub2)
WARPBOX_HALF_OPERATOR(__half2, *, __hmul2)
WARPBOX_HALF_OPERATOR(__half2, /, __h2div)
WARPBOX_HALF_STEP(__half2, ++, += __half2half2(1))
WARPBOX_HALF_STEP(__half2, --, -= __half2half2(1))
WARPBOX_BOTH __half2 operator+(const __half2& x) { return x; }
WARPBOX_BOTH __half2 operator-(const __half2& x) { return __hneg2(x); }

#define WARPBOX_HALF_MATH(name, formula)                    \
  WARPBOX_BOTH __half h##name(__half x) { return formula; } \
  WARPBOX_PAIRED_1(h2##name, h##name)
WARPBOX_HALF_MATH(rcp, 1 / float{x})
WARPBOX_HALF_MATH(rsqrt, 1 / sqrtf(x))
WARPBOX_HALF_MATH(exp10, powf(10, x))
WARPBOX_HALF_MATH(sqrt, sqrtf(x))
WARPBOX_HALF_MATH(exp, expf(x))
WARPBOX_HALF_MATH(exp2, exp2f(x))
WARPBOX_HALF_MATH(log, logf(x))
WARPBOX_HALF_MATH(log2, log2f(x))
WARPBOX_HALF_MATH(log10, log10f(x))
WARPBOX_HALF_MATH(sin, sinf(x))
WARPBOX_HALF_MATH(cos, cosf(x))
WARPBOX_HALF_MATH(tanh, tanhf(x))
WARPBOX_HALF_MATH(ceil, ceilf(x))
WARPBOX_HALF_MATH(floor, floorf(x))
WARPBOX_HALF_MATH(rint, rintf(x))
WARPBOX_HALF_MATH(trunc, truncf(x))
