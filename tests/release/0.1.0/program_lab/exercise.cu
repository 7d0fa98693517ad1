#include <cstdio>

__global__ void add_all(const int* values, int* sum, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  // TODO: this sum comes out wrong.
  if (i < n) sum[0] += values[i];
}

int main(int count, char** words) {
  cudaDeviceProp gpu;
  cudaGetDeviceProperties(&gpu, 0);
  if (count == 3) printf("%s %s: %d\n", words[1], words[2], gpu.multiProcessorCount);

  const int kMost = 10000;
  static int values[kMost];
  int n = 0, sum = 0;
  while (n < kMost && scanf("%d", &values[n]) == 1) ++n;

  int *d_values, *d_sum;
  cudaMalloc(&d_values, sizeof(values));
  cudaMalloc(&d_sum, sizeof(int));
  cudaMemcpy(d_values, values, sizeof(values), cudaMemcpyHostToDevice);
  cudaMemset(d_sum, 0, sizeof(int));
  add_all<<<n / 256 + 1, 256>>>(d_values, d_sum, n);
  cudaMemcpy(&sum, d_sum, sizeof(int), cudaMemcpyDeviceToHost);
  printf("sum %d\n", sum);
}
