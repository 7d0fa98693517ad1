// __half: a sign, five bits of exponent and ten of fraction.
//
// Kernels use PTX's half-precision instructions where there are some. Everything else goes through
// a wider type and is rounded once, which gives the same bits.
#pragma once

#include <math.h>

#include <type_traits>

#include "common.h"

namespace __warpbox {

enum Rounding { rn, rz, ru, rd };

/// What `cvt.f16` does, for the host.
inline unsigned short round_to_half(double x, Rounding rounding) {
  if (x != x) return 0x7fff;
  const bool negative = __builtin_signbit(x);
  const unsigned sign = negative ? 0x8000 : 0;
  if (__builtin_isinf(x)) return sign | 0x7c00;
  const bool outwards = rounding == (negative ? rd : ru);
  const int exponent = fabs(x) < 1.0 / 16384 ? -14 : ilogb(x);
  if (exponent > 15) return sign | (rounding == rn || outwards ? 0x7c00 : 0x7bff);
  // The leading one adds to the exponent field, and so does a fraction that rounds up to 2.
  const double steps = ldexp(fabs(x), 10 - exponent);
  const double rounded = rounding == rn ? rint(steps) : outwards ? ceil(steps) : floor(steps);
  return sign | (((exponent + 14) << 10) + static_cast<unsigned>(rounded));
}

inline float widen_half(unsigned short bits) {
  const int exponent = bits >> 10 & 31, fraction = bits & 1023;
  const float size = exponent == 31  ? (fraction ? NAN : INFINITY)
                     : exponent == 0 ? ldexpf(fraction, -24)
                                     : ldexpf(fraction + 1024, exponent - 25);
  return bits & 0x8000 ? -size : size;
}

}  // namespace __warpbox

#ifdef __CUDA_ARCH__
#define WARPBOX_PTX_OR(on_host, ...) asm(__VA_ARGS__)
#else
#define WARPBOX_PTX_OR(on_host, ...) on_host
#endif

struct __half_raw {
  unsigned short x;
};

struct __half {
  __half() = default;
  WARPBOX_BOTH constexpr __half(const __half_raw& raw) : __x(raw.x) {}
  WARPBOX_BOTH __half(float x) {
    WARPBOX_PTX_OR(__x = round_to_half(x, __warpbox::rn), "cvt.rn.f16.f32 %0, %1;"
                   : "=h"(__x)
                   : "f"(x));
  }
  WARPBOX_BOTH __half(double x) {
    WARPBOX_PTX_OR(__x = round_to_half(x, __warpbox::rn), "cvt.rn.f16.f64 %0, %1;"
                   : "=h"(__x)
                   : "d"(x));
  }
  template <class Integer, typename std::enable_if<std::is_integral<Integer>::value, int>::type = 0>
  WARPBOX_BOTH __half(Integer x) : __half(static_cast<float>(x)) {}

  WARPBOX_BOTH operator float() const {
    float wide;
    WARPBOX_PTX_OR(wide = __warpbox::widen_half(__x), "cvt.f32.f16 %0, %1;"
                   : "=f"(wide)
                   : "h"(__x));
    return wide;
  }
  WARPBOX_BOTH operator __half_raw() const { return __half_raw{__x}; }

  // As in CUDA, a volatile half is read and written only as a __half_raw.
  WARPBOX_BOTH operator __half_raw() const volatile { return __half_raw{__x}; }
  WARPBOX_YIELDING WARPBOX_BOTH void operator=(const __half_raw& raw) volatile { __x = raw.x; }
  WARPBOX_YIELDING WARPBOX_BOTH __half& operator=(const __half_raw& raw) {
    __x = raw.x;
    return *this;
  }

  unsigned short __x;
};

WARPBOX_BOTH __half __ushort_as_half(unsigned short bits) { return __half_raw{bits}; }
WARPBOX_BOTH __half __short_as_half(short bits) { return __ushort_as_half(bits); }
WARPBOX_BOTH unsigned short __half_as_ushort(__half x) { return x.__x; }
WARPBOX_BOTH short __half_as_short(__half x) { return x.__x; }
WARPBOX_BOTH __half __float2half(float x) { return x; }
WARPBOX_BOTH __half __double2half(double x) { return x; }
WARPBOX_BOTH float __half2float(__half x) { return x; }

// An integer that a float cannot hold exactly is far beyond the largest half anyway.
#define WARPBOX_HALF_INTEGER(suffix, whole, name, Integer)                                     \
  WARPBOX_BOTH __half __##name##2half_##suffix(Integer x) { return __float2half_##suffix(x); } \
  WARPBOX_BOTH Integer __half2##name##_##suffix(__half x) {                                    \
    return __warpbox::clamp_to<Integer>(whole(__half2float(x)));                               \
  }
#define WARPBOX_HALF_ROUNDING(suffix, mode, whole)                                            \
  WARPBOX_BOTH __half __float2half_##suffix(float x) {                                        \
    unsigned short bits;                                                                      \
    WARPBOX_PTX_OR(bits = round_to_half(x, __warpbox::suffix), "cvt." mode ".f16.f32 %0, %1;" \
                   : "=h"(bits)                                                               \
                   : "f"(x));                                                                 \
    return __ushort_as_half(bits);                                                            \
  }                                                                                           \
  WARPBOX_HALF_INTEGER(suffix, whole, short, short)                                           \
  WARPBOX_HALF_INTEGER(suffix, whole, ushort, unsigned short)                                 \
  WARPBOX_HALF_INTEGER(suffix, whole, int, int)                                               \
  WARPBOX_HALF_INTEGER(suffix, whole, uint, unsigned)                                         \
  WARPBOX_HALF_INTEGER(suffix, whole, ll, long long)                                          \
  WARPBOX_HALF_INTEGER(suffix, whole, ull, unsigned long long)

namespace __warpbox {

/// Out of range gives the nearest limit. NaN gives 0, or only the top bit in 64 bits.
template <class Integer>
WARPBOX_BOTH Integer clamp_to(float x) {
  const int bits = 8 * sizeof(Integer), sign = std::is_signed<Integer>::value;
  const Integer most = ~0ull >> (64 - bits + sign), least = -sign * most - sign;
  if (x != x) return bits == 64 ? 1ull << 63 : 0;
  return x <= least ? least : x >= most ? most : static_cast<Integer>(x);
}

}  // namespace __warpbox

WARPBOX_HALF_ROUNDING(rn, "rn", rintf)
WARPBOX_HALF_ROUNDING(rz, "rz", truncf)
WARPBOX_HALF_ROUNDING(ru, "rp", ceilf)
WARPBOX_HALF_ROUNDING(rd, "rm", floorf)

WARPBOX_BOTH __half __hneg(__half x) { return __ushort_as_half(x.__x ^ 0x8000); }
WARPBOX_BOTH __half __habs(__half x) { return __ushort_as_half(x.__x & 0x7fff); }
WARPBOX_BOTH bool __hisnan(__half x) { return (x.__x & 0x7fff) > 0x7c00; }
WARPBOX_BOTH int __hisinf(__half x) { return x.__x == 0x7c00 ? 1 : x.__x == 0xfc00 ? -1 : 0; }
WARPBOX_BOTH __half __hmax(__half a, __half b) { return fmaxf(a, b); }
WARPBOX_BOTH __half __hmin(__half a, __half b) { return fminf(a, b); }
WARPBOX_BOTH __half __hmax_nan(__half a, __half b) {
  return __hisnan(a) ? a : __hisnan(b) ? b : __hmax(a, b);
}
WARPBOX_BOTH __half __hmin_nan(__half a, __half b) {
  return __hisnan(a) ? a : __hisnan(b) ? b : __hmin(a, b);
}
WARPBOX_BOTH __half __hdiv(__half a, __half b) { return float{a} / float{b}; }

namespace __warpbox {
WARPBOX_BOTH __half saturate_half(__half x) { return fminf(fmaxf(x, 0), 1); }
}  // namespace __warpbox

#define WARPBOX_HALF_ARITHMETIC(name, symbol)                                        \
  WARPBOX_BOTH __half __h##name(__half a, __half b) {                                \
    __half result;                                                                   \
    WARPBOX_PTX_OR(result = float{a} symbol float{b}, #name ".f16 %0, %1, %2;"       \
                   : "=h"(result.__x)                                                \
                   : "h"(a.__x), "h"(b.__x));                                        \
    return result;                                                                   \
  }                                                                                  \
  WARPBOX_BOTH __half __h##name##_rn(__half a, __half b) { return __h##name(a, b); } \
  WARPBOX_BOTH __half __h##name##_sat(__half a, __half b) {                          \
    return __warpbox::saturate_half(__h##name(a, b));                                \
  }
WARPBOX_HALF_ARITHMETIC(add, +)
WARPBOX_HALF_ARITHMETIC(sub, -)
WARPBOX_HALF_ARITHMETIC(mul, *)

WARPBOX_BOTH __half __hfma(__half a, __half b, __half c) {
  __half result;
  WARPBOX_PTX_OR(result = fma(double{a}, double{b}, double{c}), "fma.rn.f16 %0, %1, %2, %3;"
                 : "=h"(result.__x)
                 : "h"(a.__x), "h"(b.__x), "h"(c.__x));
  return result;
}
WARPBOX_BOTH __half __hfma_sat(__half a, __half b, __half c) {
  return __warpbox::saturate_half(__hfma(a, b, c));
}
WARPBOX_BOTH __half __hfma_relu(__half a, __half b, __half c) {
  return __hmax_nan(__hfma(a, b, c), 0);
}

// The forms ending in `u` are also true when either side is NaN.
#define WARPBOX_HALF_COMPARISON(name, symbol)                           \
  WARPBOX_BOTH bool __h##name(__half a, __half b) {                     \
    return float{a} symbol float{b} && !__hisnan(a) && !__hisnan(b);    \
  }                                                                     \
  WARPBOX_BOTH bool __h##name##u(__half a, __half b) {                  \
    return float{a} symbol float{b} || __hisnan(a) || __hisnan(b);      \
  }                                                                     \
  WARPBOX_BOTH bool operator symbol(const __half& a, const __half& b) { \
    return float{a} symbol float{b};                                    \
  }
WARPBOX_HALF_COMPARISON(eq, ==)
WARPBOX_HALF_COMPARISON(ne, !=)
WARPBOX_HALF_COMPARISON(lt, <)
WARPBOX_HALF_COMPARISON(le, <=)
WARPBOX_HALF_COMPARISON(gt, >)
WARPBOX_HALF_COMPARISON(ge, >=)

#define WARPBOX_HALF_OPERATOR(Half, symbol, function)                                        \
  WARPBOX_BOTH Half operator symbol(const Half& a, const Half& b) { return function(a, b); } \
  WARPBOX_BOTH Half& operator symbol##=(Half& a, const Half& b) { return a = function(a, b); }
#define WARPBOX_HALF_STEP(Half, symbol, change)                    \
  WARPBOX_BOTH Half& operator symbol(Half& x) { return x change; } \
  WARPBOX_BOTH Half operator symbol(Half& x, int) {                \
    const Half old = x;                                            \
    x change;                                                      \
    return old;                                                    \
  }
WARPBOX_HALF_OPERATOR(__half, +, __hadd)
WARPBOX_HALF_OPERATOR(__half, -, __hsub)
WARPBOX_HALF_OPERATOR(__half, *, __hmul)
WARPBOX_HALF_OPERATOR(__half, /, __hdiv)
WARPBOX_HALF_STEP(__half, ++, += 1)
WARPBOX_HALF_STEP(__half, --, -= 1)
WARPBOX_BOTH __half operator+(const __half& x) { return x; }
WARPBOX_BOTH __half operator-(const __half& x) { return __hneg(x); }
