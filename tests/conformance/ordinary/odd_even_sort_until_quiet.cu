// A block loops with barriers inside until __syncthreads_or says that no thread swapped.
#include <cstdio>
#include <vector>

__global__ void sort(int* data, int n) {
  __shared__ int s[128];
  int t = threadIdx.x;
  for (int i = t; i < n; i += blockDim.x) s[i] = data[i];
  __syncthreads();
  bool swapped;
  do {
    swapped = false;
    for (int phase = 0; phase < 2; phase++) {
      int i = 2 * t + phase;
      if (i + 1 < n && s[i] > s[i + 1]) {
        int v = s[i];
        s[i] = s[i + 1];
        s[i + 1] = v;
        swapped = true;
      }
      __syncthreads();
    }
  } while (__syncthreads_or(swapped));
  for (int i = t; i < n; i += blockDim.x) data[i] = s[i];
}

int main() {
  const int n = 101;
  int h[n], *d;
  for (int i = 0; i < n; i++) h[i] = i * 37 % n;
  cudaMalloc(&d, sizeof h);
  cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice);
  sort<<<1, 64>>>(d, n);
  cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < n; i++) wrong += h[i] != i;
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
