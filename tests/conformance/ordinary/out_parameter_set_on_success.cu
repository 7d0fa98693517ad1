// A device function sets its out-parameters only when it returns true.
#include <cstdio>
#include <vector>

__device__ bool factor(int n, int* small, int& large) {
  for (int f = 2; f * f <= n; f++) {
    if (n % f == 0) {
      *small = f;
      large = n / f;
      return true;
    }
  }
  return false;
}

__global__ void factor_all(int* out) {
  int a, b;
  bool found = factor(threadIdx.x, &a, b);
  out[threadIdx.x] = found && a != b ? a + b : -1;
}

int main() {
  int h[100], *d;
  cudaMalloc(&d, sizeof h);
  factor_all<<<1, 100>>>(d);
  cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int n = 0; n < 100; n++) {
    int f = 2;
    while (f * f < n && n % f) f++;
    wrong += h[n] != (f * f < n ? f + n / f : -1);
  }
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
