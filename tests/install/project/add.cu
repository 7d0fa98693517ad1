#include <cstdio>

__global__ void add_five(int* total) {
#ifdef ATOMIC
  atomicAdd(total, 5);
#else
  *total += 5;
#endif
}

int main() {
  int total = 0, *device;
  cudaMalloc(&device, sizeof total);
  cudaMemset(device, 0, sizeof total);
  add_five<<<4, 64>>>(device);
  cudaMemcpy(&total, device, sizeof total, cudaMemcpyDeviceToHost);
  std::printf("total %d\n", total);
}
