// fails: too-slow
// Keeps the regions, but they spare no thread its trip to best[0].
__global__ void two_level_max(const int* values, int* regions, int* best, int n, int region_count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int value = values[i];
  int old = atomicMax(&regions[i % region_count], value);
  atomicMax(&best[0], max(old, value));
}
