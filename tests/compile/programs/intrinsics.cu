#include "expect.h"

__device__ float4 quad = {1, 2, 3, 4};
__device__ signed char byte = -3;
__device__ double wide = 2.5;

__global__ void packed() {
  const unsigned a = opaque(0x80ff017fu), b = opaque(0xff01027fu);
  EXPECT(__vadd4(a, b) == 0x7f0003fe && __vaddus4(a, b) == 0xffff03fe);
  EXPECT(__vaddss4(a, b) == 0x8000037f && __vsub2(a, b) == 0x81feff00);
  EXPECT(__vsubus4(a, b) == 0x00fe0000 && __vabsdiffu4(a, b) == 0x7ffe0100);
  EXPECT(__vabs4(a) == 0x8001017f && __vabsss4(a) == 0x7f01017f && __vneg2(a) == 0x7f01fe81);
  EXPECT(__vmaxs4(a, b) == 0xff01027f && __vminu4(a, b) == 0x8001017f);
  EXPECT(__vcmpgtu4(a, b) == 0x00ff0000 && __vseteq4(a, b) == 1 && __vsadu4(a, b) == 382);
  EXPECT(__vavgu4(a, b) == 0xc080027f && __vhaddu4(a, b) == 0xbf80017f);
  EXPECT(__vavgs4(a, b) == 0xbf00027f);
  EXPECT(__dp4a((int)a, (int)b, 1) == 128 - 1 + 2 + 127 * 127 + 1);
  EXPECT(__dp2a_hi(a, b, 0u) == 0x017f * 1 + 0x80ff * 255);
}

__global__ void bits() {
  EXPECT(__ffs(opaque(0)) == 0 && __ffs(opaque(INT_MIN)) == 32 && __ffsll(opaque(12LL)) == 3);
  EXPECT(__fns(opaque(0xaau), 0, 3) == 5 && __fns(0xaa, 6, -2) == 3 && __fns(0xaa, 0, 5) == ~0u);
  EXPECT(__hiloint2double(__double2hiint(wide), __double2loint(wide)) == 2.5);
  EXPECT(__double2int_rn(wide) == 2 && __double2ull_ru(wide) == 3 && __ll2double_rz(-7) == -7);
}

__global__ void fast_math() {
  const float x = opaque(2.0f);
  EXPECT(fabsf(__expf(x) - 7.389056f) < 1e-5f && fabsf(__logf(x) - 0.6931472f) < 1e-6f);
  EXPECT(fabsf(__powf(x, 10) - 1024) < 1e-2f && fabsf(__tanf(x) + 2.18504f) < 1e-4f);
  EXPECT(__fdividef(1, x) == 0.5f && __saturatef(x) == 1 && __frcp_rn(x) == 0.5f);
}

__global__ void cached_accesses() {
  EXPECT(__ldg(&quad).w == 4 && __ldg(&byte) == -3 && __ldcg(&wide) == 2.5 && __ldcv(&quad.y) == 2);
  __shared__ int in_block;
  EXPECT(__isShared(&in_block) && !__isGlobal(&in_block) && __isGlobal(&wide));
  const long long start = clock64();
  __nanosleep(1000);
  EXPECT(clock64() > start);
}

__global__ void older_forms() {
  const int lane = threadIdx.x;
  const unsigned odd = __ballot(lane & 1);
  const int any = __any(lane == 7), all = __all(lane < 31);
  const double next = __shfl_down(lane + 0.5, 1);
  EXPECT(odd == 0xaaaaaaaa && any && !all && next == min(lane + 1, 31) + 0.5);
}

int main() {
  packed<<<1, 1>>>();
  bits<<<1, 1>>>();
  fast_math<<<1, 1>>>();
  cached_accesses<<<1, 1>>>();
  older_forms<<<1, 32>>>();
  return finish();
}
