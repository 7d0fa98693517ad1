// What nvcc adds to the host's math library: min and max, and CUDA's own functions.
#pragma once

#include <math.h>

#include "common.h"

#define WARPBOX_MIN_MAX(Result, First, Second, lesser, greater)             \
  WARPBOX_YIELDING WARPBOX_BOTH Result min(const First a, const Second b) { \
    const Result x = a, y = b;                                              \
    return lesser;                                                          \
  }                                                                         \
  WARPBOX_YIELDING WARPBOX_BOTH Result max(const First a, const Second b) { \
    const Result x = a, y = b;                                              \
    return greater;                                                         \
  }
#define WARPBOX_ORDERED(Result, First, Second) \
  WARPBOX_MIN_MAX(Result, First, Second, (x < y ? x : y), (x > y ? x : y))
// A signed and an unsigned number compare as unsigned.
#define WARPBOX_INTEGERS(Signed)                                     \
  WARPBOX_ORDERED(Signed, Signed, Signed)                            \
  WARPBOX_ORDERED(unsigned Signed, unsigned Signed, unsigned Signed) \
  WARPBOX_ORDERED(unsigned Signed, Signed, unsigned Signed)          \
  WARPBOX_ORDERED(unsigned Signed, unsigned Signed, Signed)
WARPBOX_INTEGERS(int)
WARPBOX_INTEGERS(long)
WARPBOX_INTEGERS(long long)
WARPBOX_MIN_MAX(float, float, float, fminf(x, y), fmaxf(x, y))
WARPBOX_MIN_MAX(double, double, double, fmin(x, y), fmax(x, y))
WARPBOX_MIN_MAX(double, float, double, fmin(x, y), fmax(x, y))
WARPBOX_MIN_MAX(double, double, float, fmin(x, y), fmax(x, y))

#define WARPBOX_NAMED_MIN_MAX(prefix, Integer)                                                  \
  WARPBOX_YIELDING WARPBOX_BOTH Integer prefix##min(Integer a, Integer b) { return min(a, b); } \
  WARPBOX_YIELDING WARPBOX_BOTH Integer prefix##max(Integer a, Integer b) { return max(a, b); }
WARPBOX_NAMED_MIN_MAX(u, unsigned)
WARPBOX_NAMED_MIN_MAX(ll, long long)
WARPBOX_NAMED_MIN_MAX(ull, unsigned long long)

namespace __warpbox {

/// By bisection, as erfc only falls.
inline double inverse_erfc(long double y) {
  if (!(y > 0 && y < 2)) return y == 0 ? INFINITY : y == 2 ? -INFINITY : NAN;
  if (y == 1) return 0;
  long double low = -28, high = 28;
  for (int step = 0; step < 128; step++) {
    const long double middle = (low + high) / 2;
    (erfcl(middle) > y ? low : high) = middle;
  }
  return low;
}

/// Near zero, 1 - y would lose the digits of y.
inline double inverse_erf(double y) {
  if (fabs(y) < 1e-4) return y / M_2_SQRTPI * (1 + M_PI / 12 * y * y);
  return copysign(inverse_erfc(1.0L - fabs(y)), y);
}

inline double sine_of_half_turns(long double x) {
  const long double turn = remainderl(x, 2);
  return sinl(3.14159265358979323846264L * (fabsl(turn) > 0.5 ? copysignl(1, turn) - turn : turn));
}

}  // namespace __warpbox

#define WARPBOX_HOST_MATH(name, formula)                                     \
  WARPBOX_YIELDING inline double name(double x) { return formula; }          \
  WARPBOX_YIELDING inline float name##f(float x) { return name(double{x}); } \
  WARPBOX_YIELDING inline float name(float x) { return name(double{x}); }    \
  WARPBOX_YIELDING inline double name(int x) { return name(static_cast<double>(x)); }
WARPBOX_HOST_MATH(rsqrt, 1 / sqrt(x))
WARPBOX_HOST_MATH(rcbrt, 1 / cbrt(x))
WARPBOX_HOST_MATH(sinpi, __warpbox::sine_of_half_turns(x))
WARPBOX_HOST_MATH(cospi, __warpbox::sine_of_half_turns(0.5L - fabs(remainder(x, 2.0))))
WARPBOX_HOST_MATH(erfinv, __warpbox::inverse_erf(x))
WARPBOX_HOST_MATH(erfcinv, __warpbox::inverse_erfc(x))
WARPBOX_HOST_MATH(erfcx, x < 100 ? expl(1.0L * x * x) * erfcl(x)
                                 : M_2_SQRTPI / 2 / x * (1 - (1 - 1.5 / x / x) / 2 / x / x))
WARPBOX_HOST_MATH(normcdf, erfc(-M_SQRT1_2* x) / 2)
WARPBOX_HOST_MATH(normcdfinv, -M_SQRT2* __warpbox::inverse_erfc(2 * x))

WARPBOX_YIELDING inline void sincos(float x, float* sine, float* cosine) {
  sincosf(x, sine, cosine);
}

#define WARPBOX_SINCOSPI(name, Real)                                    \
  WARPBOX_YIELDING inline void name(Real x, Real* sine, Real* cosine) { \
    *sine = sinpi(x);                                                   \
    *cosine = cospi(x);                                                 \
  }
WARPBOX_SINCOSPI(sincospi, double)
WARPBOX_SINCOSPI(sincospi, float)
WARPBOX_SINCOSPI(sincospif, float)
