// fails: race
// No fence after the lock is taken, so the list may come from an old copy in L1.
__device__ void lock(int* mutex) {
  while (atomicCAS(mutex, 0, 1) != 0) {
  }
}

__device__ void unlock(int* mutex) {
  __threadfence();
  atomicExch(mutex, 0);
}

__global__ void insert_all(const int* values, int* sorted, int* size, int* mutex, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int value = values[i];
  lock(mutex);
  int place = size[0];
  size[0] = place + 1;
  for (; place > 0 && sorted[place - 1] > value; --place) sorted[place] = sorted[place - 1];
  sorted[place] = value;
  unlock(mutex);
}
