// Where a thread is, and how the threads of a block meet. `__syncthreads` is built into Clang.
#pragma once

// threadIdx, blockIdx, blockDim, gridDim and warpSize. This header comes with Clang.
#include <__clang_cuda_builtin_vars.h>

#include "common.h"

#define WARPBOX_COORDINATES(name)                                                           \
  WARPBOX_MEMBER __cuda_builtin_##name##_t::operator dim3() const { return dim3(x, y, z); } \
  WARPBOX_MEMBER __cuda_builtin_##name##_t::operator uint3() const { return uint3{x, y, z}; }
WARPBOX_COORDINATES(threadIdx)
WARPBOX_COORDINATES(blockIdx)
WARPBOX_COORDINATES(blockDim)
WARPBOX_COORDINATES(gridDim)

WARPBOX_DEVICE int __syncthreads_count(int predicate) { return __nvvm_bar0_popc(predicate); }
WARPBOX_DEVICE int __syncthreads_and(int predicate) { return __nvvm_bar0_and(predicate); }
WARPBOX_DEVICE int __syncthreads_or(int predicate) { return __nvvm_bar0_or(predicate); }

WARPBOX_DEVICE void __nanosleep(unsigned nanoseconds) {
  asm volatile("nanosleep.u32 %0;" ::"r"(nanoseconds) : "memory");
}

WARPBOX_DEVICE void __trap() { asm volatile("trap;" ::: "memory"); }
/// No debugger is attached, so it ends the launch.
WARPBOX_DEVICE void __brkpt() { __trap(); }
