// fails: missing-fence
// No read comes from L1, but the lock can look free before the list's new values have arrived.
__global__ void insert_all(const int* values, volatile int* sorted, volatile int* size, int* mutex,
                           int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int value = values[i];
  while (atomicCAS(mutex, 0, 1) != 0) {
  }
  int place = size[0];
  size[0] = place + 1;
  for (; place > 0 && sorted[place - 1] > value; --place) sorted[place] = sorted[place - 1];
  sorted[place] = value;
  atomicExch(mutex, 0);
}
