// fails: changed-input
// The sum is right, but the values are gone.
__global__ void add_all(int* values, int* total, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&total[0], atomicExch(&values[i], 0));
}
