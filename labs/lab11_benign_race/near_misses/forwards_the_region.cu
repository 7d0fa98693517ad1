// fails: wrong-result
// Sends on what the region holds, which may be another thread's smaller value by now.
__global__ void filter_max(const int* values, int* regions, int* best, int n, int region_count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  if (regions[i % region_count] < values[i]) regions[i % region_count] = values[i];
  atomicMax(&best[0], regions[i % region_count]);
}
