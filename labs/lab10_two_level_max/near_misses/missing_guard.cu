// fails: out-of-bounds
// Right only when the grid has exactly n threads.
__global__ void two_level_max(const int* values, int* regions, int* best, int n, int region_count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int value = values[i];
  if (atomicMax(&regions[i % region_count], value) < value) atomicMax(&best[0], value);
}
