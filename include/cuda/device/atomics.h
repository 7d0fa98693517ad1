// atomicAdd and its kin. Each returns the old value, and orders no other memory.
//
// The plain name is atomic for the whole device, `_block` only among the threads of one block, and
// `_system` also with the host.
#pragma once

#include "common.h"

#define WARPBOX_ATOMIC(name, Value, instruction, constraint) \
  WARPBOX_DEVICE Value name(Value* address, Value value) {   \
    Value old;                                               \
    asm volatile(instruction " %0, [%1], %2;"                \
                 : "=" constraint(old)                       \
                 : "l"(address), constraint(value)           \
                 : "memory");                                \
    return old;                                              \
  }

#define WARPBOX_ATOMIC_CAS(name, Value, instruction, constraint)             \
  WARPBOX_DEVICE Value name(Value* address, Value expected, Value desired) { \
    Value old;                                                               \
    asm volatile(instruction " %0, [%1], %2, %3;"                            \
                 : "=" constraint(old)                                       \
                 : "l"(address), constraint(expected), constraint(desired)   \
                 : "memory");                                                \
    return old;                                                              \
  }

#define WARPBOX_ATOMIC_BITS(name, instruction)            \
  WARPBOX_ATOMIC(name, int, instruction ".b32", "r")      \
  WARPBOX_ATOMIC(name, unsigned, instruction ".b32", "r") \
  WARPBOX_ATOMIC(name, unsigned long long, instruction ".b64", "l")

#define WARPBOX_ATOMIC_LOGIC(name, instruction) \
  WARPBOX_ATOMIC_BITS(name, instruction)        \
  WARPBOX_ATOMIC(name, long long, instruction ".b64", "l")

#define WARPBOX_ATOMIC_NUMBERS(name, instruction)         \
  WARPBOX_ATOMIC(name, int, instruction ".s32", "r")      \
  WARPBOX_ATOMIC(name, unsigned, instruction ".u32", "r") \
  WARPBOX_ATOMIC(name, unsigned long long, instruction ".u64", "l")

#define WARPBOX_ATOMIC_SUB(scope, Value)                               \
  WARPBOX_DEVICE Value atomicSub##scope(Value* address, Value value) { \
    return atomicAdd##scope(address, 0u - value);                      \
  }

// Textbooks written for older GPUs define the double atomicAdd themselves.
// clang-format off
#define WARPBOX_ATOMICS(scope, atom)                                              \
  WARPBOX_ATOMIC_NUMBERS(atomicAdd##scope, atom ".add")                           \
  WARPBOX_ATOMIC(atomicAdd##scope, float, atom ".add.f32", "f")                   \
  WARPBOX_YIELDING WARPBOX_ATOMIC(atomicAdd##scope, double, atom ".add.f64", "d") \
  WARPBOX_ATOMIC_SUB(scope, int)                                                  \
  WARPBOX_ATOMIC_SUB(scope, unsigned)                                             \
  WARPBOX_ATOMIC_NUMBERS(atomicMin##scope, atom ".min")                           \
  WARPBOX_ATOMIC(atomicMin##scope, long long, atom ".min.s64", "l")               \
  WARPBOX_ATOMIC_NUMBERS(atomicMax##scope, atom ".max")                           \
  WARPBOX_ATOMIC(atomicMax##scope, long long, atom ".max.s64", "l")               \
  WARPBOX_ATOMIC(atomicInc##scope, unsigned, atom ".inc.u32", "r")                \
  WARPBOX_ATOMIC(atomicDec##scope, unsigned, atom ".dec.u32", "r")                \
  WARPBOX_ATOMIC_LOGIC(atomicAnd##scope, atom ".and")                             \
  WARPBOX_ATOMIC_LOGIC(atomicOr##scope, atom ".or")                               \
  WARPBOX_ATOMIC_LOGIC(atomicXor##scope, atom ".xor")                             \
  WARPBOX_ATOMIC_BITS(atomicExch##scope, atom ".exch")                            \
  WARPBOX_ATOMIC(atomicExch##scope, float, atom ".exch.b32", "f")                 \
  WARPBOX_ATOMIC_CAS(atomicCAS##scope, unsigned short, atom ".cas.b16", "h")      \
  WARPBOX_ATOMIC_CAS(atomicCAS##scope, int, atom ".cas.b32", "r")                 \
  WARPBOX_ATOMIC_CAS(atomicCAS##scope, unsigned, atom ".cas.b32", "r")            \
  WARPBOX_ATOMIC_CAS(atomicCAS##scope, unsigned long long, atom ".cas.b64", "l")
// clang-format on

WARPBOX_ATOMICS(, "atom")
WARPBOX_ATOMICS(_block, "atom.cta")
WARPBOX_ATOMICS(_system, "atom.sys")
