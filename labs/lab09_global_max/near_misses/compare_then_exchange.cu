// fails: race
// The write is atomic, but the comparison is a step of its own.
#include <climits>

__global__ void start_search(int* minimum, int* maximum) {
  *minimum = INT_MAX;
  *maximum = INT_MIN;
}

__global__ void search(const int* values, int* minimum, int* maximum, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  if (values[i] < *minimum) atomicExch(minimum, values[i]);
  if (values[i] > *maximum) atomicExch(maximum, values[i]);
}
