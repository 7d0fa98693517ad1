#include <cuda_fp16.h>

#include "expect.h"

constexpr int kCases = 2048, kResults = 12;
__managed__ unsigned short from_device[kCases][kResults];
__device__ __half sum;
__device__ __half2 sums;

/// The inputs run through every exponent that a half has, and past both ends.
__host__ __device__ void evaluate(unsigned i, unsigned short* out) {
  const float x = ldexpf((int)(i * 2654435761u) >> 18, (int)(i % 48) - 42);
  const __half a = x, b = __ushort_as_half(i * 40503 % 0x7c00);
  const __half2 pair = __hfma2(make_half2(a, b), __half2half2(b), make_half2(b, 1));
  const __half results[kResults] = {a,
                                    __float2half_rz(x),
                                    __float2half_ru(x),
                                    __float2half_rd(x),
                                    a + b,
                                    a - b,
                                    a * b,
                                    a / b,
                                    pair.y,
                                    __hmax(a, b),
                                    __short_as_half(__half2short_rd(a)),
                                    hsqrt(b)};
  for (int n = 0; n < kResults; n++)
    out[n] = __hisnan(results[n]) ? 0 : __half_as_ushort(results[n]);
}

__global__ void on_device() {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  evaluate(i, from_device[i]);
}

__global__ void gather() {
  atomicAdd(&sum, __shfl_xor_sync(~0u, __int2half_rn(threadIdx.x), 1));
  atomicAdd(&sums, __floats2half2_rn(1, -2));
}

__global__ void inspect() {
  EXPECT(sum == __half(496) && sums == __floats2half2_rn(32, -64));
  EXPECT(__hfma2_relu(sums, sums, __floats2half2_rn(-2000, 4)) == __floats2half2_rn(0, 4100));

  volatile __half* watched = &sum;
  *watched = __half(1.5f);
  __half copy = *watched;
  EXPECT(copy == __half(1.5f));
  EXPECT((copy = __half_raw{0x4000}) == __half(2) && (copy = {}) == __half(0));
}

int main() {
  on_device<<<kCases / 64, 64>>>();
  gather<<<1, 32>>>();
  inspect<<<1, 1>>>();
  cudaDeviceSynchronize();
  for (unsigned i = 0; i < kCases; i++) {
    unsigned short expected[kResults];
    evaluate(i, expected);
    for (int n = 0; n < kResults; n++) EXPECT(from_device[i][n] == expected[n]);
  }
  return finish();
}
