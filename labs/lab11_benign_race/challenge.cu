// Lab 11's challenge: threads 0, 1 and 2 bring 100, 200 and 300 to a region that keeps an index.
#include <cstdio>

__device__ int region_value, region_index, best;

__global__ void filter_pair() {
  int i = threadIdx.x, value = 100 * (i + 1);
  if (region_value < value) {
    region_value = value;
    region_index = i;
    atomicMax(&best, value);
  }
}

int main() {
  filter_pair<<<1, 3>>>();
  int value = 0, index = 0, largest = 0;
  cudaMemcpyFromSymbol(&value, region_value, sizeof(int));
  cudaMemcpyFromSymbol(&index, region_index, sizeof(int));
  cudaMemcpyFromSymbol(&largest, best, sizeof(int));
  printf("value %d, index %d, best %d\n", value, index, largest);
}
