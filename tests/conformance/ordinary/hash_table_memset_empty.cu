// Keys are marked empty with cudaMemset -1 and minima with 0xff; empty slots have no value.
#include <cstdio>
#include <vector>

constexpr int SLOTS = 256;

__global__ void insert(int* keys, int* values, unsigned* smallest) {
  int key = threadIdx.x * 7 + 3, s = key * 31 % SLOTS;
  while (atomicCAS(&keys[s], -1, key) != -1) s = (s + 1) % SLOTS;
  values[s] = 2 * key;
  atomicMin(smallest, (unsigned)key);
}

__global__ void total(const int* keys, const int* values, int* sum) {
  int k = keys[threadIdx.x], v = values[threadIdx.x];
  if (k != -1) atomicAdd(sum, v);
}

int main() {
  int *keys, *values, *sum, got;
  unsigned *smallest, least;
  cudaMalloc(&keys, SLOTS * sizeof(int));
  cudaMalloc(&values, SLOTS * sizeof(int));
  cudaMalloc(&sum, sizeof got);
  cudaMalloc(&smallest, sizeof least);
  cudaMemset(keys, -1, SLOTS * sizeof(int));
  cudaMemset(smallest, 0xff, sizeof least);
  cudaMemset(sum, 0, sizeof got);
  insert<<<1, 100>>>(keys, values, smallest);
  total<<<1, SLOTS>>>(keys, values, sum);
  cudaMemcpy(&got, sum, sizeof got, cudaMemcpyDeviceToHost);
  cudaMemcpy(&least, smallest, sizeof least, cudaMemcpyDeviceToHost);
  int wrong = got != 2 * (7 * 4950 + 300) || least != 3;
  cudaFree(keys);
  cudaFree(values);
  cudaFree(sum);
  cudaFree(smallest);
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
