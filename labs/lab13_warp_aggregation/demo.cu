// How a warp combines 32 values without touching memory, and every maximum so far in one race.
//
// Give `shuffle` or `ranking` as an argument to run that part alone.
#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstring>
#include <random>
#include <string>
#include <vector>

const int kValues = 1 << 20, kRegions = 4096, kThreads = 256;
const unsigned kAllLanes = 0xffffffff;

// Notes what each lane holds at the start and after each of the five steps.
__global__ void trace_shuffles(int* steps) {
  int lane = threadIdx.x;
  int value = (lane * 37 + 11) % 100;
  steps[lane] = value;
  for (int offset = 16, step = 1; offset > 0; offset /= 2, ++step) {
    value = max(value, __shfl_down_sync(kAllLanes, value, offset));
    steps[32 * step + lane] = value;
  }
}

// All 32 lanes must call this. Lane 0 gets the maximum.
__device__ int warp_max(int value) {
  for (int offset = 16; offset > 0; offset /= 2) {
    value = max(value, __shfl_down_sync(kAllLanes, value, offset));
  }
  return value;
}

// All threads of the block must call this, once. Thread 0 gets the maximum.
__device__ int block_max(int value) {
  __shared__ int of_warp[32];
  value = warp_max(value);
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x >= 32) return INT_MIN;
  return warp_max(threadIdx.x < blockDim.x / 32 ? of_warp[threadIdx.x] : INT_MIN);
}

__global__ void naive(const int* values, int*, int* best, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicMax(best, values[i]);
}

__global__ void two_level(const int* values, int* regions, int* best, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int value = values[i];
  if (atomicMax(&regions[i % kRegions], value) < value) atomicMax(best, value);
}

__global__ void shared_atomics(const int* values, int*, int* best, int n) {
  __shared__ int block_best;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x == 0) block_best = INT_MIN;
  __syncthreads();
  if (i < n) atomicMax(&block_best, values[i]);
  __syncthreads();
  if (threadIdx.x == 0) atomicMax(best, block_best);
}

__global__ void per_warp(const int* values, int*, int* best, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int value = warp_max(i < n ? values[i] : INT_MIN);
  if (threadIdx.x % 32 == 0) atomicMax(best, value);
}

__global__ void per_block(const int* values, int*, int* best, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int value = block_max(i < n ? values[i] : INT_MIN);
  if (threadIdx.x == 0) atomicMax(best, value);
}

__global__ void loop_first(const int* values, int*, int* best, int n) {
  int value = INT_MIN;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    value = max(value, values[i]);
  }
  value = block_max(value);
  if (threadIdx.x == 0) atomicMax(best, value);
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

void show_shuffles() {
  int steps[6][32], *d_steps;
  cudaMalloc(&d_steps, sizeof(steps));
  trace_shuffles<<<1, 32>>>(d_steps);
  cudaMemcpy(steps, d_steps, sizeof(steps), cudaMemcpyDeviceToHost);
  cudaFree(d_steps);
  printf("The lanes that still matter, from lane 0 up\n%-10s", "start");
  for (int step = 0, lanes = 32; step < 6; ++step, lanes /= 2) {
    if (step > 0) printf("offset %-3d", lanes);
    for (int lane = 0; lane < lanes; ++lane) {
      printf(lane == 16 ? "\n          %3d" : "%3d", steps[step][lane]);
    }
    printf("\n");
  }
  printf("\n");
}

struct Version {
  const char* name;
  void (*kernel)(const int*, int*, int*, int);
  int blocks;
  float time = 0;
  int result = 0;
};

void show_ranking() {
  std::vector<int> values(kValues);
  std::mt19937 random(1);
  for (int& value : values) value = random() >> 1;  // None is negative, so maxima can start at 0.
  int expected = *std::max_element(values.begin(), values.end());

  int *d_values, *d_regions, *d_best;
  cudaMalloc(&d_values, kValues * sizeof(int));
  cudaMalloc(&d_regions, kRegions * sizeof(int));
  cudaMalloc(&d_best, sizeof(int));
  cudaMemcpy(d_values, values.data(), kValues * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemset(d_regions, 0, kRegions * sizeof(int));

  cudaDeviceProp gpu;
  cudaGetDeviceProperties(&gpu, 0);
  int covering = kValues / kThreads;
  int resident = gpu.multiProcessorCount * (gpu.maxThreadsPerMultiProcessor / kThreads);
  std::vector<Version> versions = {{"one atomic per thread", naive, covering},
                                   {"4096 regions", two_level, covering},
                                   {"shared atomics", shared_atomics, covering},
                                   {"shuffles, atomic per warp", per_warp, covering},
                                   {"shuffles, atomic per block", per_block, covering},
                                   {"a loop, then per block", loop_first, resident}};
  for (Version& version : versions) {
    cudaMemset(d_best, 0, sizeof(int));
    version.time = microseconds([&](int n) {
      int grid = n == 0 ? 1 : version.blocks;
      version.kernel<<<grid, kThreads>>>(d_values, d_regions, d_best, n);
    });
    cudaMemcpy(&version.result, d_best, sizeof(int), cudaMemcpyDeviceToHost);
  }
  cudaFree(d_values);
  cudaFree(d_regions);
  cudaFree(d_best);

  float naive_time = versions[0].time;
  std::stable_sort(versions.begin(), versions.end(),
                   [](const Version& a, const Version& b) { return a.time < b.time; });
  printf("Maximum of %d values on %s, fastest first\n", kValues, gpu.name);
  printf("%-26s %7s %6s %9s\n", "", "result", "us", "speed-up");
  for (const Version& version : versions) {
    printf("%-26s %7s %6.1f %9.1f  %s\n", version.name,
           version.result == expected ? "right" : "WRONG", version.time, naive_time / version.time,
           std::string(1 + int(25 * version.time / versions.back().time), '#').c_str());
  }
}

int main(int argc, char** argv) {
  auto wanted = [&](const char* part) { return argc < 2 || strcmp(argv[1], part) == 0; };
  if (wanted("shuffle")) show_shuffles();
  if (wanted("ranking")) show_ranking();
}
