// Rows of different lengths are reached through a partly filled table of device pointers.
#include <cstdio>
#include <vector>

__global__ void fill(int** rows) {
  int r = blockIdx.x;
  if (threadIdx.x < 5 * (r + 1)) rows[r][threadIdx.x] = 100 * r + threadIdx.x;
}

int main() {
  const int n = 6, capacity = 16;
  int* rows[n];
  int** table;
  for (int r = 0; r < n; r++) cudaMalloc(&rows[r], 5 * (r + 1) * sizeof(int));
  cudaMalloc(&table, capacity * sizeof(int*));
  cudaMemcpy(table, rows, sizeof rows, cudaMemcpyHostToDevice);
  fill<<<n, 32>>>(table);
  int* back[capacity];
  cudaMemcpy(back, table, sizeof back, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int r = 0; r < n; r++) {
    std::vector<int> h(5 * (r + 1));
    cudaMemcpy(h.data(), back[r], h.size() * sizeof(int), cudaMemcpyDeviceToHost);
    for (int i = 0; i < (int)h.size(); i++) wrong += h[i] != 100 * r + i;
    cudaFree(back[r]);
  }
  cudaFree(table);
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
