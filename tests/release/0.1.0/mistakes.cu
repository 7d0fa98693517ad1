// One lost update, one overrun, two races that races.supp accepts, and one correct kernel.
#include <cstdio>

__global__ void add_five(int* total) { total[0] += 5; }
__global__ void search(int* found) { found[0] = 1; }
__global__ void mark_twice(int* marks) { marks[0] = threadIdx.x; }
__global__ void overrun(int* marks) { marks[threadIdx.x] = 0; }

__global__ void count(int* bins) {
  __shared__ int keys[64];
  keys[threadIdx.x] = threadIdx.x % 3 == 0;
  __syncthreads();
  atomicAdd(&bins[keys[63 - threadIdx.x]], 1);
}

int main() {
  int *memory, sum = 0;
  cudaMalloc(&memory, 4 * sizeof(int));
  cudaMemset(memory, 0, 4 * sizeof(int));
  add_five<<<2, 1>>>(memory);
  cudaMemcpy(&sum, memory, sizeof sum, cudaMemcpyDeviceToHost);
  printf("%d\n", sum);
  search<<<2, 1>>>(memory);
  mark_twice<<<1, 2>>>(memory);
  count<<<1, 64>>>(memory);
#ifndef NO_OVERRUN
  overrun<<<1, 5>>>(memory);
#endif
  cudaDeviceSynchronize();
}
