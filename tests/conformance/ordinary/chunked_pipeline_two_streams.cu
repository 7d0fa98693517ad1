// Pinned chunks go through two streams that each reuse one device buffer; the last chunk is short.
#include <cstdio>
#include <vector>

__global__ void twice(int* d, int n) {
  if (threadIdx.x < n) d[threadIdx.x] *= 2;
}

int main() {
  const int n = 600, chunk = 128;
  int *h, *d[2];
  cudaStream_t s[2];
  cudaMallocHost(&h, n * sizeof(int));
  for (int i = 0; i < n; i++) h[i] = i;
  for (int k = 0; k < 2; k++) {
    cudaStreamCreate(&s[k]);
    cudaMalloc(&d[k], chunk * sizeof(int));
  }
  for (int at = 0, k = 0; at < n; at += chunk, k ^= 1) {
    int len = n - at < chunk ? n - at : chunk;
    cudaMemcpyAsync(d[k], h + at, len * sizeof(int), cudaMemcpyHostToDevice, s[k]);
    twice<<<1, chunk, 0, s[k]>>>(d[k], len);
    cudaMemcpyAsync(h + at, d[k], len * sizeof(int), cudaMemcpyDeviceToHost, s[k]);
  }
  for (int k = 0; k < 2; k++) {
    cudaStreamSynchronize(s[k]);
    cudaStreamDestroy(s[k]);
    cudaFree(d[k]);
  }
  int wrong = 0;
  for (int i = 0; i < n; i++) wrong += h[i] != 2 * i;
  cudaFreeHost(h);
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
