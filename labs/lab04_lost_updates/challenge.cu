// Lab 4's challenge: two threads each add 1 three times. How low can the total go?
#include <cstdio>

__global__ void add_ones(volatile int* total, int times) {
  for (int k = 0; k < times; ++k) {
    int seen = total[0];
    total[0] = seen + 1;
  }
}

int main() {
  int total = 0, *d_total;
  cudaMalloc(&d_total, sizeof(int));
  cudaMemcpy(d_total, &total, sizeof(int), cudaMemcpyHostToDevice);
  add_ones<<<1, 2>>>(d_total, 3);
  cudaMemcpy(&total, d_total, sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_total);
  printf("the total is %d\n", total);
}
