// fails: race
// Writing back what was just read is harmless unless another thread's add comes in between.
__global__ void add_all(const int* values, int* total, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&total[0], values[i]);
  if (i == n - 1) total[0] = atomicAdd(&total[0], 0);
}
