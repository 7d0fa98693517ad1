// fails: out-of-bounds
// Right only when the grid has exactly n threads.
__global__ void add_all(const int* values, int* total, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&total[0], values[i]);
}
