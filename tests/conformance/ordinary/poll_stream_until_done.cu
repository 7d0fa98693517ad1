// The host polls cudaStreamQuery in place of synchronizing, then reads the pinned result.
#include <cstdio>
#include <vector>

__global__ void squares(int* d) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  d[i] = i * i;
}

int main() {
  const int n = 512;
  int *h, *d;
  cudaStream_t s;
  cudaStreamCreate(&s);
  cudaHostAlloc(&h, n * sizeof(int), cudaHostAllocDefault);
  cudaMalloc(&d, n * sizeof(int));
  squares<<<4, 128, 0, s>>>(d);
  cudaMemcpyAsync(h, d, n * sizeof(int), cudaMemcpyDeviceToHost, s);
  cudaError_t state;
  do {
    state = cudaStreamQuery(s);
  } while (state == cudaErrorNotReady);
  int wrong = state != cudaSuccess;
  for (int i = 0; i < n; i++) wrong += h[i] != i * i;
  cudaStreamDestroy(s);
  cudaFreeHost(h);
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
