// fails: race
// The argument for the regions does not cover best[0]: nothing stands behind it.
__global__ void filter_max(const int* values, int* regions, int* best, int n, int region_count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int value = values[i];
  if (regions[i % region_count] < value) {
    regions[i % region_count] = value;
    if (best[0] < value) best[0] = value;
  }
}
