// fails: wrong-result
// Right by luck when the values have both signs.
__global__ void start_search(int* minimum, int* maximum) {
  *minimum = 0;
  *maximum = 0;
}

__global__ void search(const int* values, int* minimum, int* maximum, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  atomicMin(minimum, values[i]);
  atomicMax(maximum, values[i]);
}
