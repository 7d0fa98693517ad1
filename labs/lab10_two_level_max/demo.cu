// The maximum of a million values: straight to one word, or through regional maxima first.
#include <algorithm>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

const int kValues = 1 << 20, kThreads = 256;

__global__ void naive_max(const int* values, int* best, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicMax(best, values[i]);
}

__global__ void two_level_max(const int* values, int* regions, int* best, int n, int region_count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int value = values[i];
  int old = atomicMax(&regions[i % region_count], value);
  if (old < value) atomicMax(best, value);
}

// `launch(n)` works on n values. A first call with none keeps start-up costs out of the time.
template <class Launch>
float microseconds(Launch launch) {
  launch(0);
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  launch(kValues);
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, stop);
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  return 1000 * milliseconds;
}

int blocks_for(int n) { return std::max(1, (n + kThreads - 1) / kThreads); }

struct Row {
  std::string name;
  float time;
  int result;
};

int main() {
  std::vector<int> values(kValues);
  std::mt19937 random(1);
  for (int& value : values) value = random() >> 1;  // None is negative, so maxima can start at 0.
  int expected = *std::max_element(values.begin(), values.end());

  int *d_values, *d_regions, *d_best;
  cudaMalloc(&d_values, kValues * sizeof(int));
  cudaMalloc(&d_regions, kValues * sizeof(int));
  cudaMalloc(&d_best, sizeof(int));
  cudaMemcpy(d_values, values.data(), kValues * sizeof(int), cudaMemcpyHostToDevice);

  std::vector<Row> rows;
  auto measure = [&](const std::string& name, auto launch) {
    cudaMemset(d_regions, 0, kValues * sizeof(int));
    cudaMemset(d_best, 0, sizeof(int));
    Row row = {name, microseconds(launch), 0};
    cudaMemcpy(&row.result, d_best, sizeof(int), cudaMemcpyDeviceToHost);
    rows.push_back(row);
  };
  measure("naive", [&](int n) { naive_max<<<blocks_for(n), kThreads>>>(d_values, d_best, n); });
  for (int count : {1, 7, 32, 256, 4096, 65536, kValues}) {
    measure(std::to_string(count), [&](int n) {
      two_level_max<<<blocks_for(n), kThreads>>>(d_values, d_regions, d_best, n, count);
    });
  }

  cudaDeviceProp gpu;
  cudaGetDeviceProperties(&gpu, 0);
  printf("Maximum of %d values on %s, whose L2 holds %d ints\n", kValues, gpu.name,
         gpu.l2CacheSize / 4);
  printf("%8s %7s %13s %9s\n", "regions", "result", "microseconds", "speed-up");
  float slowest = 0;
  for (const Row& row : rows) slowest = std::max(slowest, row.time);
  for (const Row& row : rows) {
    printf("%8s %7s %13.0f %9.2f  %s\n", row.name.c_str(),
           row.result == expected ? "right" : "WRONG", row.time, rows[0].time / row.time,
           std::string(1 + int(35 * row.time / slowest), '#').c_str());
  }
  cudaFree(d_values);
  cudaFree(d_regions);
  cudaFree(d_best);
}
