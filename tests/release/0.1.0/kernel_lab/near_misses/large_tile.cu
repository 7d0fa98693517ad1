// fails: occupancy
#include "others.cuh"

__global__ void count_above(const int* values, int* count, int limit, int n) {
  __shared__ int tile[8192];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = i < n && values[i] > limit;
  if (tile[threadIdx.x]) atomicAdd(&count[0], 1);
}
