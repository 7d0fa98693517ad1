// Fences, and loads and stores that tell the caches what to do.
#pragma once

#include "common.h"

WARPBOX_DEVICE void __threadfence_block() { asm volatile("membar.cta;" ::: "memory"); }
WARPBOX_DEVICE void __threadfence() { asm volatile("membar.gl;" ::: "memory"); }
WARPBOX_DEVICE void __threadfence_system() { asm volatile("membar.sys;" ::: "memory"); }

#define WARPBOX_LOAD_WORD(name, instruction, Bits, Register, constraint)                     \
  WARPBOX_DEVICE Bits name##_word(const Bits* address) {                                     \
    Register bits;                                                                           \
    asm volatile(instruction " %0, [%1];" : "=" constraint(bits) : "l"(address) : "memory"); \
    return bits;                                                                             \
  }
#define WARPBOX_LOAD(name, instruction)                                                      \
  WARPBOX_LOAD_WORD(name, instruction ".u8", unsigned char, unsigned, "r")                   \
  WARPBOX_LOAD_WORD(name, instruction ".u16", unsigned short, unsigned short, "h")           \
  WARPBOX_LOAD_WORD(name, instruction ".u32", unsigned, unsigned, "r")                       \
  WARPBOX_LOAD_WORD(name, instruction ".u64", unsigned long long, unsigned long long, "l")   \
  WARPBOX_DEVICE uint4 name##_word(const uint4* address) {                                   \
    uint4 bits;                                                                              \
    asm volatile(instruction ".v4.u32 {%0, %1, %2, %3}, [%4];"                               \
                 : "=r"(bits.x), "=r"(bits.y), "=r"(bits.z), "=r"(bits.w)                    \
                 : "l"(address)                                                              \
                 : "memory");                                                                \
    return bits;                                                                             \
  }                                                                                          \
  template <class Value>                                                                     \
  WARPBOX_DEVICE Value name(const Value* address) {                                          \
    return __builtin_bit_cast(Value, name##_word((const __warpbox::WordOf<Value>*)address)); \
  }
WARPBOX_LOAD(__ldg, "ld.global.nc")
WARPBOX_LOAD(__ldca, "ld.global.ca")
WARPBOX_LOAD(__ldcg, "ld.global.cg")
WARPBOX_LOAD(__ldcs, "ld.global.cs")
WARPBOX_LOAD(__ldlu, "ld.global.lu")
WARPBOX_LOAD(__ldcv, "ld.global.cv")

// Every store goes through to L2 here, so the hints on stores change nothing.
#define WARPBOX_STORE(name)                                                               \
  template <class Value>                                                                  \
  WARPBOX_DEVICE void name(Value* address, typename __warpbox::Same<Value>::Type value) { \
    *address = value;                                                                     \
  }
WARPBOX_STORE(__stwb)
WARPBOX_STORE(__stcg)
WARPBOX_STORE(__stcs)
WARPBOX_STORE(__stwt)

#define WARPBOX_SPACE(Name, space)                                          \
  WARPBOX_DEVICE unsigned __is##Name(const void* address) {                 \
    return __nvvm_isspacep_##space(address);                                \
  }                                                                         \
  WARPBOX_DEVICE size_t __cvta_generic_to_##space(const void* address) {    \
    size_t converted;                                                       \
    asm("cvta.to." #space ".u64 %0, %1;" : "=l"(converted) : "l"(address)); \
    return converted;                                                       \
  }                                                                         \
  WARPBOX_DEVICE void* __cvta_##space##_to_generic(size_t address) {        \
    void* converted;                                                        \
    asm("cvta." #space ".u64 %0, %1;" : "=l"(converted) : "l"(address));    \
    return converted;                                                       \
  }
WARPBOX_SPACE(Global, global)
WARPBOX_SPACE(Shared, shared)
WARPBOX_SPACE(Local, local)
WARPBOX_DEVICE unsigned __isConstant(const void* address) { return __nvvm_isspacep_const(address); }
