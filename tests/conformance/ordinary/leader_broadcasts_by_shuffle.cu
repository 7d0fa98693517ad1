// Only the leader lane sets a variable; every lane passes it to a shuffle that reads the leader's.
#include <cstdio>
#include <vector>

__global__ void append_odd(int* out, int* count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
  unsigned votes = __ballot_sync(0xffffffff, i % 2);
  int base;
  if (lane == 0) base = atomicAdd(count, __popc(votes));
  base = __shfl_sync(0xffffffff, base, 0);
  if (i % 2) out[base + __popc(votes & ((1u << lane) - 1))] = i;
}

int main() {
  int h[256], *out, *count, n;
  cudaMalloc(&out, sizeof h);
  cudaMalloc(&count, sizeof n);
  cudaMemset(count, 0, sizeof n);
  append_odd<<<4, 64>>>(out, count);
  cudaMemcpy(&n, count, sizeof n, cudaMemcpyDeviceToHost);
  cudaMemcpy(h, out, n * sizeof(int), cudaMemcpyDeviceToHost);
  int sum = 0;
  for (int i = 0; i < n; i++) sum += h[i];
  int wrong = n != 128 || sum != 128 * 128;
  cudaFree(out);
  cudaFree(count);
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
