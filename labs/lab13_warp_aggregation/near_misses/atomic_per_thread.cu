// fails: too-slow
// Stops half way: each thread has a sum of its own, and they all queue.
__global__ void reduce_sum(const int* values, int* total, int n) {
  int sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    sum += values[i];
  }
  atomicAdd(&total[0], sum);
}
