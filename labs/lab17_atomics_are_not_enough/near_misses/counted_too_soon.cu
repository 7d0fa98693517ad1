// fails: wrong-result
// No fence helps a thread that counts itself as done before it has added its value.
__global__ void find_lowest(const int* prices, int* lowest, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  atomicMin(lowest, prices[i]);
}

__global__ void claim_seats(const int* wishes, int* owner, int* seated, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  seated[i] = atomicCAS(&owner[wishes[i]], -1, i) == -1;
}

__global__ void find_mean(const int* values, int* total, int* done, int* mean, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int ticket = atomicAdd(done, 1);
  __threadfence();
  atomicAdd(total, values[i]);
  __threadfence();
  if (ticket == n - 1) mean[0] = atomicAdd(total, 0) / n;
}
