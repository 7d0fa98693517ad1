// fails: race
// Looks at the region again with a plain read, where the atomic's own result was needed.
__global__ void two_level_max(const int* values, int* regions, int* best, int n, int region_count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int value = values[i];
  atomicMax(&regions[i % region_count], value);
  if (regions[i % region_count] == value) atomicMax(&best[0], value);
}
