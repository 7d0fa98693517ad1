// fails: out-of-bounds
// Spare threads read past the end.
#include "others.cuh"

__global__ void count_above(const int* values, int* count, int limit, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (values[i] > limit) atomicAdd(&count[0], 1);
}
