// A small fixed-capacity list is partly filled and returned by value.
#include <cstdio>
#include <vector>

struct Digits {
  int count;
  int digit[10];
};

__host__ __device__ Digits split(int v) {
  Digits d;
  d.count = 0;
  do {
    d.digit[d.count++] = v % 10;
    v /= 10;
  } while (v);
  return d;
}

__host__ __device__ int reversed(Digits d) {
  int r = 0;
  for (int i = 0; i < 10; i++) r = i < d.count ? r * 10 + d.digit[i] : r;
  return r;
}

__global__ void reverse_digits(int* out) { out[threadIdx.x] = reversed(split(threadIdx.x * 37)); }

int main() {
  int h[128], *d;
  cudaMalloc(&d, sizeof h);
  reverse_digits<<<1, 128>>>(d);
  cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < 128; i++) wrong += h[i] != reversed(split(i * 37));
  cudaFree(d);
  if (cudaGetLastError() != cudaSuccess) {
    printf("a CUDA call failed\n");
    return 1;
  }
  if (wrong) {
    printf("%d wrong results\n", wrong);
    return 1;
  }
  printf("ok\n");
  return 0;
}
