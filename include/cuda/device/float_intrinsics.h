// Arithmetic and conversions with a stated rounding, reinterpreted bits, and the fast, rough math.
#pragma once

#include "common.h"

// Unlike `a * b + c`, these are never fused into one multiply-add.
#define WARPBOX_ROUNDED_ARITHMETIC(suffix, mode)                             \
  WARPBOX_PTX_2(float, f, __fadd_##suffix, "add." mode ".f32")               \
  WARPBOX_PTX_2(float, f, __fsub_##suffix, "sub." mode ".f32")               \
  WARPBOX_PTX_2(float, f, __fmul_##suffix, "mul." mode ".f32")               \
  WARPBOX_PTX_2(float, f, __fdiv_##suffix, "div." mode ".f32")               \
  WARPBOX_PTX_3(float, f, __fmaf_##suffix, "fma." mode ".f32")               \
  WARPBOX_PTX_3(float, f, __fmaf_ieee_##suffix, "fma." mode ".f32")          \
  WARPBOX_PTX_1(float, f, __frcp_##suffix, float, f, "rcp." mode ".f32")     \
  WARPBOX_PTX_1(float, f, __fsqrt_##suffix, float, f, "sqrt." mode ".f32")   \
  WARPBOX_PTX_2(double, d, __dadd_##suffix, "add." mode ".f64")              \
  WARPBOX_PTX_2(double, d, __dsub_##suffix, "sub." mode ".f64")              \
  WARPBOX_PTX_2(double, d, __dmul_##suffix, "mul." mode ".f64")              \
  WARPBOX_PTX_2(double, d, __ddiv_##suffix, "div." mode ".f64")              \
  WARPBOX_PTX_3(double, d, __fma_##suffix, "fma." mode ".f64")               \
  WARPBOX_PTX_1(double, d, __drcp_##suffix, double, d, "rcp." mode ".f64")   \
  WARPBOX_PTX_1(double, d, __dsqrt_##suffix, double, d, "sqrt." mode ".f64") \
  WARPBOX_PTX_1(float, f, __double2float_##suffix, double, d, "cvt." mode ".f32.f64")
WARPBOX_EACH_ROUNDING(WARPBOX_ROUNDED_ARITHMETIC)

// Such as __float2int_rn and __int2float_rn. A number out of range gives the nearest limit.
#define WARPBOX_CONVERT(suffix, mode, name, Integer, kind, type)                                  \
  WARPBOX_PTX_1(Integer, kind, __float2##name##_##suffix, float, f, "cvt." mode "i." type ".f32") \
  WARPBOX_PTX_1(Integer, kind, __double2##name##_##suffix, double, d,                             \
                "cvt." mode "i." type ".f64")                                                     \
  WARPBOX_PTX_1(float, f, __##name##2float_##suffix, Integer, kind, "cvt." mode ".f32." type)     \
  WARPBOX_PTX_1(double, d, __##name##2double_##suffix, Integer, kind, "cvt." mode ".f64." type)
#define WARPBOX_CONVERSIONS(suffix, mode)                 \
  WARPBOX_CONVERT(suffix, mode, int, int, r, "s32")       \
  WARPBOX_CONVERT(suffix, mode, uint, unsigned, r, "u32") \
  WARPBOX_CONVERT(suffix, mode, ll, long long, l, "s64")  \
  WARPBOX_CONVERT(suffix, mode, ull, unsigned long long, l, "u64")
WARPBOX_EACH_ROUNDING(WARPBOX_CONVERSIONS)

#define WARPBOX_REINTERPRET(name, From, To) \
  WARPBOX_DEVICE To name(From x) { return __builtin_bit_cast(To, x); }
WARPBOX_REINTERPRET(__float_as_int, float, int)
WARPBOX_REINTERPRET(__float_as_uint, float, unsigned)
WARPBOX_REINTERPRET(__int_as_float, int, float)
WARPBOX_REINTERPRET(__uint_as_float, unsigned, float)
WARPBOX_REINTERPRET(__double_as_longlong, double, long long)
WARPBOX_REINTERPRET(__longlong_as_double, long long, double)
WARPBOX_DEVICE int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
WARPBOX_DEVICE int __double2loint(double x) { return __double_as_longlong(x); }
WARPBOX_DEVICE double __hiloint2double(int high, int low) {
  return __longlong_as_double((unsigned long long)high << 32 | (unsigned)low);
}

WARPBOX_PTX_1(float, f, __saturatef, float, f, "cvt.sat.f32.f32")
WARPBOX_PTX_2(float, f, __fdividef, "div.approx.f32")
WARPBOX_PTX_1(float, f, __sinf, float, f, "sin.approx.f32")
WARPBOX_PTX_1(float, f, __cosf, float, f, "cos.approx.f32")
WARPBOX_PTX_1(float, f, __exp2f, float, f, "ex2.approx.f32")
WARPBOX_PTX_1(float, f, __log2f, float, f, "lg2.approx.f32")
WARPBOX_DEVICE float __expf(float x) { return __exp2f(x * 1.44269504f); }
WARPBOX_DEVICE float __exp10f(float x) { return __exp2f(x * 3.32192809f); }
WARPBOX_DEVICE float __logf(float x) { return __fmul_rn(__log2f(x), 0.693147181f); }
WARPBOX_DEVICE float __log10f(float x) { return __fmul_rn(__log2f(x), 0.301029996f); }
WARPBOX_DEVICE float __powf(float x, float y) { return __exp2f(y * __log2f(x)); }
WARPBOX_DEVICE float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }
WARPBOX_DEVICE float __tanhf(float x) { return tanhf(x); }
WARPBOX_DEVICE float __frsqrt_rn(float x) { return rsqrtf(x); }
WARPBOX_DEVICE void __sincosf(float x, float* sine, float* cosine) {
  *sine = __sinf(x);
  *cosine = __cosf(x);
}
