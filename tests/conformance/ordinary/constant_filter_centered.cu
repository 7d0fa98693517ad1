// A filter goes into part of a __constant__ array and is indexed from its middle, both ways.
#include <cstdio>
#include <vector>

__constant__ int taps[15];
__device__ int radius;

__global__ void convolve(const int* in, int* out) {
  const int* mid = taps + radius;
  int i = threadIdx.x, s = 0;
  for (int k = -radius; k <= radius; k++) s += mid[k] * in[i + k];
  out[i] = s;
}

int main() {
  const int n = 64;
  int r = 2, filter[] = {1, 2, 3, 2, 1}, h[n + 4], *in, *out;
  for (int i = 0; i < n + 4; i++) h[i] = i;
  cudaMemcpyToSymbol(taps, filter, sizeof filter);
  cudaMemcpyToSymbol(radius, &r, sizeof r);
  cudaMalloc(&in, sizeof h);
  cudaMalloc(&out, n * sizeof(int));
  cudaMemcpy(in, h, sizeof h, cudaMemcpyHostToDevice);
  convolve<<<1, n>>>(in + r, out);
  cudaMemcpy(h, out, n * sizeof(int), cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < n; i++) wrong += h[i] != 9 * (i + r);
  cudaFree(in);
  cudaFree(out);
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
