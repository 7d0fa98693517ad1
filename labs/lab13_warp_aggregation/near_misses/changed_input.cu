// fails: changed-input
// Uses the input as scratch space for each thread's sum.
__global__ void reduce_sum(int* values, int* total, int n) {
  int own = blockIdx.x * blockDim.x + threadIdx.x, stride = gridDim.x * blockDim.x;
  for (int i = own + stride; i < n; i += stride) values[own] += values[i];
  int sum = own < n ? values[own] : 0;
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(0xffffffff, sum, offset);
  if (threadIdx.x % 32 == 0) atomicAdd(&total[0], sum);
}
