// The host swaps two buffers, one of them fresh, until a device flag says that nothing changed.
#include <cstdio>
#include <utility>
#include <vector>

__global__ void spread(const int* in, int* out, int* changed) {
  int i = threadIdx.x;
  int v = i > 0 ? min(in[i], in[i - 1]) : in[i];
  out[i] = v;
  if (v != in[i]) atomicOr(changed, 1);
}

int main() {
  const int n = 96;
  int h[n], *a, *b, *flag, changed, rounds = 0;
  for (int i = 0; i < n; i++) h[i] = i;
  cudaMalloc(&a, sizeof h);
  cudaMalloc(&b, sizeof h);
  cudaMalloc(&flag, sizeof(int));
  cudaMemcpy(a, h, sizeof h, cudaMemcpyHostToDevice);
  do {
    cudaMemset(flag, 0, sizeof(int));
    spread<<<1, n>>>(a, b, flag);
    std::swap(a, b);
    cudaMemcpy(&changed, flag, sizeof changed, cudaMemcpyDeviceToHost);
    rounds++;
  } while (changed);
  cudaMemcpy(h, a, sizeof h, cudaMemcpyDeviceToHost);
  int wrong = rounds != n;
  for (int v : h) wrong += v != 0;
  cudaFree(a);
  cudaFree(b);
  cudaFree(flag);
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
