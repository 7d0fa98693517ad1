// Counting, reversing and rearranging bits, and the parts of products.
#pragma once

#include "common.h"

WARPBOX_PTX_1(int, r, __popc, unsigned, r, "popc.b32")
WARPBOX_PTX_1(int, r, __popcll, unsigned long long, l, "popc.b64")
WARPBOX_PTX_1(int, r, __clz, int, r, "clz.b32")
WARPBOX_PTX_1(int, r, __clzll, long long, l, "clz.b64")
WARPBOX_PTX_1(unsigned, r, __brev, unsigned, r, "brev.b32")
WARPBOX_PTX_1(unsigned long long, l, __brevll, unsigned long long, l, "brev.b64")

/// The position of the lowest set bit, from 1; 0 if there is none.
WARPBOX_DEVICE int __ffs(int x) { return 32 - __clz(x & (0u - x)); }
WARPBOX_DEVICE int __ffsll(long long x) { return 64 - __clzll(x & (0ull - x)); }

/// The position of the `offset`th set bit from `base`, upwards or downwards; all ones if none.
WARPBOX_DEVICE unsigned __fns(unsigned mask, unsigned base, int offset) {
  if (offset == 0) return mask >> base & 1 ? base : ~0u;
  const int step = offset > 0 ? 1 : -1;
  for (unsigned position = base; position < 32; position += step) {
    if (mask >> position & 1 && (offset -= step) == 0) return position;
  }
  return ~0u;
}

WARPBOX_PTX_2(int, r, __mul24, "mul24.lo.s32")
WARPBOX_PTX_2(unsigned, r, __umul24, "mul24.lo.u32")
WARPBOX_PTX_2(int, r, __mulhi, "mul.hi.s32")
WARPBOX_PTX_2(unsigned, r, __umulhi, "mul.hi.u32")
WARPBOX_PTX_2(long long, l, __mul64hi, "mul.hi.s64")
WARPBOX_PTX_2(unsigned long long, l, __umul64hi, "mul.hi.u64")

/// |x - y| + sum.
WARPBOX_DEVICE unsigned __sad(int x, int y, unsigned sum) { return __nvvm_sad_i(x, y, sum); }
WARPBOX_PTX_3(unsigned, r, __usad, "sad.u32")

// Averages that cannot overflow, rounded down or up.
WARPBOX_DEVICE int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
WARPBOX_DEVICE int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
WARPBOX_DEVICE unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
WARPBOX_DEVICE unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }

/// Each of the selector's four digits picks one of the eight bytes.
WARPBOX_DEVICE unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
  return __nvvm_prmt(x, y, selector & 0x7777);
}

WARPBOX_PTX_3(unsigned, r, __funnelshift_l, "shf.l.wrap.b32")
WARPBOX_PTX_3(unsigned, r, __funnelshift_lc, "shf.l.clamp.b32")
WARPBOX_PTX_3(unsigned, r, __funnelshift_r, "shf.r.wrap.b32")
WARPBOX_PTX_3(unsigned, r, __funnelshift_rc, "shf.r.clamp.b32")
