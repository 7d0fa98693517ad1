// fails: lost-update
// A second look makes the gap between the test and the store shorter, and does not close it.
__global__ void find_lowest(const int* prices, int* lowest, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  if (prices[i] < atomicAdd(lowest, 0)) {
    __threadfence();
    if (prices[i] < atomicAdd(lowest, 0)) atomicExch(lowest, prices[i]);
  }
}

__global__ void claim_seats(const int* wishes, int* owner, int* seated, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  seated[i] = atomicCAS(&owner[wishes[i]], -1, i) == -1;
}

__global__ void find_mean(const int* values, int* total, int* done, int* mean, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  atomicAdd(total, values[i]);
  __threadfence();  // The value is in the total before the thread counts as done.
  if (atomicAdd(done, 1) == n - 1) {
    __threadfence();  // The total is read only after all have been counted.
    mean[0] = atomicAdd(total, 0) / n;
  }
}
