// Where a thread is, and how the threads of a block meet. `__syncthreads` is built into Clang.
#pragma once

#include "common.h"

// threadIdx and its kin hold no data: `.x` is a property that reads a special register. They cannot
// be macros, because programs have host variables called blockDim and gridDim.
#define WARPBOX_AXIS(special, axis)                        \
  __declspec(property(get = __read_##axis)) unsigned axis; \
  WARPBOX_DEVICE unsigned __read_##axis() { return __nvvm_read_ptx_sreg_##special##_##axis(); }
#define WARPBOX_COORDINATES(name, special)                           \
  struct __warpbox_##name {                                          \
    WARPBOX_AXIS(special, x)                                         \
    WARPBOX_AXIS(special, y)                                         \
    WARPBOX_AXIS(special, z)                                         \
    WARPBOX_MEMBER operator dim3() const { return dim3(x, y, z); }   \
    WARPBOX_MEMBER operator uint3() const { return uint3{x, y, z}; } \
  };                                                                 \
  extern const __device__ __attribute__((weak)) __warpbox_##name name;
WARPBOX_COORDINATES(threadIdx, tid)
WARPBOX_COORDINATES(blockIdx, ctaid)
WARPBOX_COORDINATES(blockDim, ntid)
WARPBOX_COORDINATES(gridDim, nctaid)

__device__ const int warpSize = 32;

WARPBOX_DEVICE int __syncthreads_count(int predicate) { return __nvvm_bar0_popc(predicate); }
WARPBOX_DEVICE int __syncthreads_and(int predicate) { return __nvvm_bar0_and(predicate); }
WARPBOX_DEVICE int __syncthreads_or(int predicate) { return __nvvm_bar0_or(predicate); }

WARPBOX_DEVICE void __nanosleep(unsigned nanoseconds) {
  asm volatile("nanosleep.u32 %0;" ::"r"(nanoseconds) : "memory");
}

WARPBOX_DEVICE void __trap() { asm volatile("trap;" ::: "memory"); }
/// No debugger is attached, so it ends the launch.
WARPBOX_DEVICE void __brkpt() { __trap(); }
