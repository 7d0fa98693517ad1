// Sum of in[i] = i modulo 2^32: a shared-memory tree, then one atomicAdd per block.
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

__global__ void block_reduce(const unsigned* in, unsigned* sum, int n) {
  __shared__ unsigned s[256];
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + t;
  s[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int stride = 128; stride > 0; stride /= 2) {
    if (t < stride) s[t] += s[t + stride];
    __syncthreads();
  }
  if (t == 0) atomicAdd(sum, s[0]);
}

int main(int argc, char** argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1 << 18;
  if (n < 1 || n > (1 << 28)) {
    fprintf(stderr, "usage: %s [n], 1 <= n <= 2^28\n", argv[0]);
    return 2;
  }
  std::vector<unsigned> in(n);
  for (int i = 0; i < n; i++) in[i] = i;

  unsigned *d_in, *d_sum, sum = 0;
  CHECK(cudaMalloc(&d_in, n * sizeof(unsigned)));
  CHECK(cudaMalloc(&d_sum, sizeof(unsigned)));
  CHECK(cudaMemcpy(d_in, in.data(), n * sizeof(unsigned), cudaMemcpyHostToDevice));
  CHECK(cudaMemset(d_sum, 0, sizeof(unsigned)));
  block_reduce<<<(n + 255) / 256, 256>>>(d_in, d_sum, n);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(&sum, d_sum, sizeof(unsigned), cudaMemcpyDeviceToHost));
  CHECK(cudaFree(d_in));
  CHECK(cudaFree(d_sum));

  unsigned expected = (unsigned)((unsigned long long)n * (n - 1) / 2);
  if (sum != expected) {
    printf("wrong: sum = %u, expected %u\n", sum, expected);
    return 1;
  }
  printf("ok\n");
  return 0;
}
