// Stream compaction copies the whole output back and looks only at the first count entries.
#include <algorithm>
#include <cstdio>
#include <vector>

__global__ void keep_thirds(int n, int* out, int* count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  if (i % 3 == 0) out[atomicAdd(count, 1)] = i;
}

int main() {
  const int n = 500;
  int *out, *count, kept;
  std::vector<int> h(n);
  cudaMalloc(&out, n * sizeof(int));
  cudaMalloc(&count, sizeof(int));
  cudaMemset(count, 0, sizeof(int));
  keep_thirds<<<4, 128>>>(n, out, count);
  cudaMemcpy(&kept, count, sizeof kept, cudaMemcpyDeviceToHost);
  cudaMemcpy(h.data(), out, n * sizeof(int), cudaMemcpyDeviceToHost);
  h.resize(kept);
  std::sort(h.begin(), h.end());
  int wrong = kept != (n + 2) / 3;
  for (int i = 0; i < kept; i++) wrong += h[i] != 3 * i;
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
