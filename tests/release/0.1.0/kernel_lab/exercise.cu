#include <cstdio>

#include "others.cuh"

// Adds to count[0] how many of the n values are above the limit.
__global__ void count_above(const int* values, int* count, int limit, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  // TODO: this count comes out too small.
  if (i < n && values[i] > limit) count[0] += 1;
}

int main() {
  const int values[] = {7, 2, 9, 4, 8};
  int *d_values, *d_count, count = 0;
  cudaMalloc(&d_values, sizeof(values));
  cudaMalloc(&d_count, sizeof(int));
  cudaMemcpy(d_values, values, sizeof(values), cudaMemcpyHostToDevice);
  cudaMemset(d_count, 0, sizeof(int));
  count_above<<<1, 32>>>(d_values, d_count, 5, 5);
  cudaMemcpy(&count, d_count, sizeof(int), cudaMemcpyDeviceToHost);
  printf("expected 3, actual %d\n", count);
  return count == 3 ? 0 : 1;
}
