// The device's math library, in double and float.
//
// What a GPU has an instruction for becomes that instruction. The rest are calls that the machine
// answers with the host's libm, so their last bit can differ from a real GPU's. The C++ overloads,
// such as sin(float) and isnan, are <cmath>'s own: being constexpr, they work in kernels too.
#pragma once

#include "common.h"

// Each shape of signature is a macro, which WARPBOX_EACH applies to both precisions.
#define WARPBOX_EACH(shape, name) shape(double, name) shape(float, name##f)
#define WARPBOX_CALL(Result, name, parameters, arguments)                          \
  extern "C" __device__ __attribute__((const)) Result __warpbox_##name parameters; \
  WARPBOX_DEVICE Result name parameters { return __warpbox_##name arguments; }

#define WARPBOX_NATIVE_1(Real, name) \
  WARPBOX_DEVICE Real name(Real x) { return __builtin_##name(x); }
#define WARPBOX_NATIVE_2(Real, name) \
  WARPBOX_DEVICE Real name(Real x, Real y) { return __builtin_##name(x, y); }
#define WARPBOX_NATIVE_3(Real, name) \
  WARPBOX_DEVICE Real name(Real x, Real y, Real z) { return __builtin_##name(x, y, z); }
#define WARPBOX_REAL_1(Real, name) WARPBOX_CALL(Real, name, (Real x), (x))
#define WARPBOX_REAL_2(Real, name) WARPBOX_CALL(Real, name, (Real x, Real y), (x, y))
#define WARPBOX_REAL_3(Real, name) WARPBOX_CALL(Real, name, (Real x, Real y, Real z), (x, y, z))
#define WARPBOX_REAL_4(Real, name) \
  WARPBOX_CALL(Real, name, (Real x, Real y, Real z, Real w), (x, y, z, w))
#define WARPBOX_TO_INT(Real, name) WARPBOX_CALL(int, name, (Real x), (x))
#define WARPBOX_TO_LONG(Real, name) WARPBOX_CALL(long, name, (Real x), (x))
#define WARPBOX_TO_LONG_LONG(Real, name) WARPBOX_CALL(long long, name, (Real x), (x))
#define WARPBOX_WITH_INT(Real, name) WARPBOX_CALL(Real, name, (Real x, int n), (x, n))
#define WARPBOX_WITH_LONG(Real, name) WARPBOX_CALL(Real, name, (Real x, long n), (x, n))
#define WARPBOX_OF_ORDER(Real, name) WARPBOX_CALL(Real, name, (int n, Real x), (n, x))

WARPBOX_EACH(WARPBOX_NATIVE_1, sqrt)
WARPBOX_EACH(WARPBOX_NATIVE_1, fabs)
WARPBOX_EACH(WARPBOX_NATIVE_1, floor)
WARPBOX_EACH(WARPBOX_NATIVE_1, ceil)
WARPBOX_EACH(WARPBOX_NATIVE_1, trunc)
WARPBOX_EACH(WARPBOX_NATIVE_1, rint)
WARPBOX_EACH(WARPBOX_NATIVE_1, nearbyint)
WARPBOX_EACH(WARPBOX_NATIVE_2, fmin)
WARPBOX_EACH(WARPBOX_NATIVE_2, fmax)
WARPBOX_EACH(WARPBOX_NATIVE_2, copysign)
WARPBOX_EACH(WARPBOX_NATIVE_3, fma)
WARPBOX_EACH(WARPBOX_REAL_1, sin)
WARPBOX_EACH(WARPBOX_REAL_1, cos)
WARPBOX_EACH(WARPBOX_REAL_1, tan)
WARPBOX_EACH(WARPBOX_REAL_1, asin)
WARPBOX_EACH(WARPBOX_REAL_1, acos)
WARPBOX_EACH(WARPBOX_REAL_1, atan)
WARPBOX_EACH(WARPBOX_REAL_1, sinh)
WARPBOX_EACH(WARPBOX_REAL_1, cosh)
WARPBOX_EACH(WARPBOX_REAL_1, tanh)
WARPBOX_EACH(WARPBOX_REAL_1, asinh)
WARPBOX_EACH(WARPBOX_REAL_1, acosh)
WARPBOX_EACH(WARPBOX_REAL_1, atanh)
WARPBOX_EACH(WARPBOX_REAL_1, sinpi)
WARPBOX_EACH(WARPBOX_REAL_1, cospi)
WARPBOX_EACH(WARPBOX_REAL_1, exp)
WARPBOX_EACH(WARPBOX_REAL_1, exp2)
WARPBOX_EACH(WARPBOX_REAL_1, exp10)
WARPBOX_EACH(WARPBOX_REAL_1, expm1)
WARPBOX_EACH(WARPBOX_REAL_1, log)
WARPBOX_EACH(WARPBOX_REAL_1, log2)
WARPBOX_EACH(WARPBOX_REAL_1, log10)
WARPBOX_EACH(WARPBOX_REAL_1, log1p)
WARPBOX_EACH(WARPBOX_REAL_1, logb)
WARPBOX_EACH(WARPBOX_REAL_1, round)
WARPBOX_EACH(WARPBOX_REAL_1, rsqrt)
WARPBOX_EACH(WARPBOX_REAL_1, cbrt)
WARPBOX_EACH(WARPBOX_REAL_1, rcbrt)
WARPBOX_EACH(WARPBOX_REAL_1, erf)
WARPBOX_EACH(WARPBOX_REAL_1, erfc)
WARPBOX_EACH(WARPBOX_REAL_1, erfcx)
WARPBOX_EACH(WARPBOX_REAL_1, erfinv)
WARPBOX_EACH(WARPBOX_REAL_1, erfcinv)
WARPBOX_EACH(WARPBOX_REAL_1, normcdf)
WARPBOX_EACH(WARPBOX_REAL_1, normcdfinv)
WARPBOX_EACH(WARPBOX_REAL_1, tgamma)
WARPBOX_EACH(WARPBOX_REAL_1, lgamma)
WARPBOX_EACH(WARPBOX_REAL_1, j0)
WARPBOX_EACH(WARPBOX_REAL_1, j1)
WARPBOX_EACH(WARPBOX_REAL_1, y0)
WARPBOX_EACH(WARPBOX_REAL_1, y1)
WARPBOX_EACH(WARPBOX_REAL_1, cyl_bessel_i0)
WARPBOX_EACH(WARPBOX_REAL_1, cyl_bessel_i1)
WARPBOX_EACH(WARPBOX_REAL_2, atan2)
WARPBOX_EACH(WARPBOX_REAL_2, pow)
WARPBOX_EACH(WARPBOX_REAL_2, hypot)
WARPBOX_EACH(WARPBOX_REAL_2, rhypot)
WARPBOX_EACH(WARPBOX_REAL_2, fdim)
WARPBOX_EACH(WARPBOX_REAL_2, fmod)
WARPBOX_EACH(WARPBOX_REAL_2, remainder)
WARPBOX_EACH(WARPBOX_REAL_2, nextafter)
WARPBOX_EACH(WARPBOX_REAL_2, fdivide)
WARPBOX_EACH(WARPBOX_REAL_3, norm3d)
WARPBOX_EACH(WARPBOX_REAL_3, rnorm3d)
WARPBOX_EACH(WARPBOX_REAL_4, norm4d)
WARPBOX_EACH(WARPBOX_REAL_4, rnorm4d)
WARPBOX_EACH(WARPBOX_TO_INT, ilogb)
WARPBOX_EACH(WARPBOX_TO_LONG, lrint)
WARPBOX_EACH(WARPBOX_TO_LONG, lround)
WARPBOX_EACH(WARPBOX_TO_LONG_LONG, llrint)
WARPBOX_EACH(WARPBOX_TO_LONG_LONG, llround)
WARPBOX_EACH(WARPBOX_WITH_INT, ldexp)
WARPBOX_EACH(WARPBOX_WITH_INT, scalbn)
WARPBOX_EACH(WARPBOX_WITH_LONG, scalbln)
WARPBOX_EACH(WARPBOX_OF_ORDER, jn)
WARPBOX_EACH(WARPBOX_OF_ORDER, yn)

// The machine's functions take only values, so those with pointers are put together here. `f` is
// the suffix of the precision.
#define WARPBOX_WITH_POINTERS(Real, f)                                                       \
  extern "C" __device__ __attribute__((const)) int __warpbox_frexp_exponent##f(Real);        \
  extern "C" __device__ __attribute__((const)) int __warpbox_remquo_quotient##f(Real, Real); \
  WARPBOX_DEVICE Real nan##f(const char*) { return __builtin_nan##f(""); }                   \
  WARPBOX_DEVICE Real frexp##f(Real x, int* exponent) {                                      \
    const int power = __warpbox_frexp_exponent##f(x);                                        \
    *exponent = power;                                                                       \
    return ldexp##f(x, -power);                                                              \
  }                                                                                          \
  WARPBOX_DEVICE Real modf##f(Real x, Real* whole) {                                         \
    *whole = trunc##f(x);                                                                    \
    return copysign##f(__builtin_isinf(x) ? 0 : x - trunc##f(x), x);                         \
  }                                                                                          \
  WARPBOX_DEVICE Real remquo##f(Real x, Real y, int* quotient) {                             \
    *quotient = __warpbox_remquo_quotient##f(x, y);                                          \
    return remainder##f(x, y);                                                               \
  }                                                                                          \
  WARPBOX_DEVICE void sincos##f(Real x, Real* sine, Real* cosine) {                          \
    *sine = sin##f(x);                                                                       \
    *cosine = cos##f(x);                                                                     \
  }                                                                                          \
  WARPBOX_DEVICE void sincospi##f(Real x, Real* sine, Real* cosine) {                        \
    *sine = sinpi##f(x);                                                                     \
    *cosine = cospi##f(x);                                                                   \
  }                                                                                          \
  WARPBOX_DEVICE Real norm##f(int count, const Real* values) {                               \
    double length = 0;                                                                       \
    for (int i = 0; i < count; i++) length = hypot(length, values[i]);                       \
    return length;                                                                           \
  }                                                                                          \
  WARPBOX_DEVICE Real rnorm##f(int count, const Real* values) { return 1 / norm##f(count, values); }
WARPBOX_WITH_POINTERS(double, )
WARPBOX_WITH_POINTERS(float, f)

// The float overloads that <cmath> lacks, or has for the host only.
namespace std {
WARPBOX_DEVICE float frexp(float x, int* exponent) { return ::frexpf(x, exponent); }
WARPBOX_DEVICE float modf(float x, float* whole) { return ::modff(x, whole); }
WARPBOX_DEVICE float remquo(float x, float y, int* quotient) { return ::remquof(x, y, quotient); }
}  // namespace std
WARPBOX_DEVICE void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
WARPBOX_DEVICE void sincospi(float x, float* sine, float* cosine) { sincospif(x, sine, cosine); }

// An integer argument counts as a double, as it does in <cmath>.
#define WARPBOX_OVERLOADS(name)                             \
  WARPBOX_DEVICE float name(float x) { return name##f(x); } \
  WARPBOX_DEVICE double name(int x) { return name(static_cast<double>(x)); }
WARPBOX_OVERLOADS(rsqrt)
WARPBOX_OVERLOADS(rcbrt)
WARPBOX_OVERLOADS(exp10)
WARPBOX_OVERLOADS(sinpi)
WARPBOX_OVERLOADS(cospi)
WARPBOX_OVERLOADS(erfinv)
WARPBOX_OVERLOADS(erfcinv)
WARPBOX_OVERLOADS(erfcx)
WARPBOX_OVERLOADS(normcdf)
WARPBOX_OVERLOADS(normcdfinv)
WARPBOX_OVERLOADS(j0)
WARPBOX_OVERLOADS(j1)
WARPBOX_OVERLOADS(y0)
WARPBOX_OVERLOADS(y1)

WARPBOX_DEVICE int __isnanf(float x) { return __builtin_isnan(x); }
WARPBOX_DEVICE int __isnan(double x) { return __builtin_isnan(x); }
WARPBOX_DEVICE int __isinff(float x) { return __builtin_isinf(x); }
WARPBOX_DEVICE int __isinf(double x) { return __builtin_isinf(x); }
WARPBOX_DEVICE int __signbitf(float x) { return __builtin_signbit(x) != 0; }
WARPBOX_DEVICE int __signbit(double x) { return __builtin_signbit(x) != 0; }
WARPBOX_DEVICE int __finitef(float x) { return __builtin_isfinite(x); }
WARPBOX_DEVICE int __finite(double x) { return __builtin_isfinite(x); }
