// 256-bin histogram of in[i] & 255, with in[i] = i: one global atomicAdd per thread.
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                                \
  do {                                                             \
    cudaError_t err = (call);                                      \
    if (err != cudaSuccess) {                                      \
      fprintf(stderr, "%s: %s\n", #call, cudaGetErrorString(err)); \
      return 2;                                                    \
    }                                                              \
  } while (0)

__global__ void histogram(const int* in, int* bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&bins[in[i] & 255], 1);
}

int main(int argc, char** argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1 << 20;
  if (n < 1 || n > (1 << 28)) {
    fprintf(stderr, "usage: %s [n], 1 <= n <= 2^28\n", argv[0]);
    return 2;
  }
  std::vector<int> in(n), bins(256);
  for (int i = 0; i < n; i++) in[i] = i;

  int *d_in, *d_bins;
  CHECK(cudaMalloc(&d_in, n * sizeof(int)));
  CHECK(cudaMalloc(&d_bins, 256 * sizeof(int)));
  CHECK(cudaMemcpy(d_in, in.data(), n * sizeof(int), cudaMemcpyHostToDevice));
  CHECK(cudaMemset(d_bins, 0, 256 * sizeof(int)));
  histogram<<<(n + 255) / 256, 256>>>(d_in, d_bins, n);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(bins.data(), d_bins, 256 * sizeof(int), cudaMemcpyDeviceToHost));
  CHECK(cudaFree(d_in));
  CHECK(cudaFree(d_bins));

  for (int b = 0; b < 256; b++) {
    int expected = n / 256 + (b < n % 256);
    if (bins[b] != expected) {
      printf("wrong: bins[%d] = %d, expected %d\n", b, bins[b], expected);
      return 1;
    }
  }
  printf("ok\n");
  return 0;
}
