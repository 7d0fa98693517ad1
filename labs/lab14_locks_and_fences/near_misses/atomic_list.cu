// fails: missing-fence
// Every access is atomic, so nothing races. But each orders only its own word, and not the lock's.
__global__ void insert_all(const int* values, int* sorted, int* size, int* mutex, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int value = values[i];
  while (atomicCAS(mutex, 0, 1) != 0) {
  }
  int place = atomicAdd(size, 1);
  for (; place > 0; --place) {
    int before = atomicAdd(&sorted[place - 1], 0);
    if (before <= value) break;
    atomicExch(&sorted[place], before);
  }
  atomicExch(&sorted[place], value);
  atomicExch(mutex, 0);
}
