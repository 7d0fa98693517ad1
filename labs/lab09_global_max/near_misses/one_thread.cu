// fails: too-slow
// Slower still than a queue of atomics.
#include <climits>

__global__ void start_search(int* minimum, int* maximum) {
  *minimum = INT_MAX;
  *maximum = INT_MIN;
}

__global__ void search(const int* values, int* minimum, int* maximum, int n) {
  if (blockIdx.x != 0 || threadIdx.x != 0) return;
  int low = INT_MAX, high = INT_MIN;
  for (int i = 0; i < n; ++i) {
    low = min(low, values[i]);
    high = max(high, values[i]);
  }
  *minimum = low;
  *maximum = high;
}
