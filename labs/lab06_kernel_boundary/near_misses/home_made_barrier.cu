// fails: deadlock
// Free of races, and right as long as every block is on an SM at once.
__device__ unsigned arrived = 0;

__global__ void first_step(int* data, int* scratch, int shift, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) scratch[i] = data[i];
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    atomicAdd(&arrived, 1);
    while (atomicAdd(&arrived, 0) < gridDim.x) {
    }
    __threadfence();
  }
  __syncthreads();
  if (i < n) data[i] = scratch[(i + shift) % n];
}

__global__ void second_step(int* data, int* scratch, int shift, int n) {}
