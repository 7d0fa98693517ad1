// Ranges are begin and one-past-the-end pointers, into global, shared and local arrays.
#include <cstdio>
#include <vector>

__device__ int sum_back(const int* begin, const int* end) {
  int s = 0;
  while (end != begin) s += *--end;
  return s;
}

__global__ void sums(const int* begin, const int* end, int* out) {
  __shared__ int s[64];
  int t = threadIdx.x;
  s[t] = end[-1 - t];
  __syncthreads();
  int local[4] = {t, t, t, t};
  out[t] = sum_back(begin, end) + sum_back(s, s + 64) + sum_back(local, local + 4);
}

int main() {
  int h[64], *in, *out;
  for (int i = 0; i < 64; i++) h[i] = i;
  cudaMalloc(&in, sizeof h);
  cudaMalloc(&out, sizeof h);
  cudaMemcpy(in, h, sizeof h, cudaMemcpyHostToDevice);
  sums<<<1, 64>>>(in, in + 64, out);
  cudaMemcpy(h, out, sizeof h, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < 64; i++) wrong += h[i] != 63 * 64 + 4 * i;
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
