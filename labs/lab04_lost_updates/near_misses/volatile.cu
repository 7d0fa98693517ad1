// fails: lost-update
// `volatile` makes each access reach memory, but the read and the write stay two steps.
__global__ void add_all(const int* values, volatile int* total, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) total[0] += values[i];
}
