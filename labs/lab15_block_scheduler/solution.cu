// Lab 15: the block scheduler, solved.
#include <cstdio>
#include <vector>

const int kThreads = 256, kWindow = 64;

// sums[i] = values[i] + ... + values[i + kWindow - 1] for each i below n; values past the end count
// as 0. Blocks have kThreads threads, and the launch has at least n threads.
__global__ void window_sums(const int* values, int* sums, int n) {
  __shared__ int tile[kThreads + kWindow - 1];
  int first = blockIdx.x * kThreads;
  for (int k = threadIdx.x; k < kThreads + kWindow - 1; k += kThreads) {
    tile[k] = first + k < n ? values[first + k] : 0;
  }
  __syncthreads();

  // Each value is added as it is read, so it needs a register only for a moment.
  int sum = 0;
  for (int k = 0; k < kWindow; ++k) sum += tile[threadIdx.x + k];
  int i = first + threadIdx.x;
  if (i < n) sums[i] = sum;
}

int main() {
  const int n = 100000;
  std::vector<int> values(n), sums(n);
  for (int i = 0; i < n; ++i) values[i] = i % 101 - 50;

  int *d_values, *d_sums;
  cudaMalloc(&d_values, n * sizeof(int));
  cudaMalloc(&d_sums, n * sizeof(int));
  cudaMemcpy(d_values, values.data(), n * sizeof(int), cudaMemcpyHostToDevice);

  window_sums<<<(n + kThreads - 1) / kThreads, kThreads>>>(d_values, d_sums, n);

  cudaMemcpy(sums.data(), d_sums, n * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_values);
  cudaFree(d_sums);
  int wrong = 0;
  for (int i = 0; i < n; ++i) {
    int expected = 0;
    for (int k = i; k < i + kWindow && k < n; ++k) expected += values[k];
    wrong += sums[i] != expected;
  }
  int blocks = 0;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, window_sums, kThreads, 0);
  printf("%d of %d sums are wrong; %d blocks fit on an SM\n", wrong, n, blocks);
  return wrong == 0 ? 0 : 1;
}
