// fails: out-of-bounds
// Keeps all lanes in the loop for the shuffle's sake, and lets the spare ones read too.
__global__ void reduce_sum(const int* values, int* total, int n) {
  int sum = 0;
  for (int first = blockIdx.x * blockDim.x; first < n; first += gridDim.x * blockDim.x) {
    sum += values[first + threadIdx.x];
  }
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(0xffffffff, sum, offset);
  if (threadIdx.x % 32 == 0) atomicAdd(&total[0], sum);
}
