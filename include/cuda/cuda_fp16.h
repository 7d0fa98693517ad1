// Half precision, for the host and the device: __half, and the pair __half2.
#pragma once

#include <math.h>

#include "cuda_runtime.h"
#include "device/half.h"
#include "device/half2.h"

typedef __half half;
typedef __half2 half2;
typedef __half __nv_half;
typedef __half2 __nv_half2;

#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)

#ifdef __CUDACC__

#define WARPBOX_HALF_ATOMICS(scope, atom)                                                     \
  namespace __warpbox {                                                                       \
  WARPBOX_ATOMIC(add_half##scope, unsigned short, atom ".add.noftz.f16", "h")                 \
  WARPBOX_ATOMIC(add_half##scope, unsigned, atom ".add.noftz.f16x2", "r")                     \
  }                                                                                           \
  WARPBOX_YIELDING WARPBOX_DEVICE __half atomicAdd##scope(__half* address, __half value) {    \
    return __ushort_as_half(__warpbox::add_half##scope((unsigned short*)address, value.__x)); \
  }                                                                                           \
  WARPBOX_YIELDING WARPBOX_DEVICE __half2 atomicAdd##scope(__half2* address, __half2 value) { \
    return __warpbox::unpack(                                                                 \
        __warpbox::add_half##scope((unsigned*)address, __warpbox::pack(value)));              \
  }
WARPBOX_HALF_ATOMICS(, "atom")
WARPBOX_HALF_ATOMICS(_block, "atom.cta")
WARPBOX_HALF_ATOMICS(_system, "atom.sys")

#define WARPBOX_HALF_SHUFFLE(name, Lane)                                                 \
  WARPBOX_DEVICE __half name(unsigned mask, __half value, Lane lane, int width = 32) {   \
    return __ushort_as_half(name(mask, unsigned{value.__x}, lane, width));               \
  }                                                                                      \
  WARPBOX_DEVICE __half2 name(unsigned mask, __half2 value, Lane lane, int width = 32) { \
    return __warpbox::unpack(name(mask, __warpbox::pack(value), lane, width));           \
  }
WARPBOX_HALF_SHUFFLE(__shfl_sync, int)
WARPBOX_HALF_SHUFFLE(__shfl_up_sync, unsigned)
WARPBOX_HALF_SHUFFLE(__shfl_down_sync, unsigned)
WARPBOX_HALF_SHUFFLE(__shfl_xor_sync, int)

#endif
