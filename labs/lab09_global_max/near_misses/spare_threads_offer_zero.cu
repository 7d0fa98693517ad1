// fails: wrong-result
// 0 changes no sum, but it can be the smallest or the largest value.
#include <climits>

__global__ void start_search(int* minimum, int* maximum) {
  *minimum = INT_MAX;
  *maximum = INT_MIN;
}

__global__ void search(const int* values, int* minimum, int* maximum, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int value = i < n ? values[i] : 0;
  atomicMin(minimum, value);
  atomicMax(maximum, value);
}
