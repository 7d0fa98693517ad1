// fails: too-slow
#include "others.cuh"

__global__ void count_above(const int* values, int* count, int limit, int n) {
  if (blockIdx.x != 0 || threadIdx.x != 0) return;
  for (int i = 0; i < n; i++) count[0] += values[i] > limit;
}
