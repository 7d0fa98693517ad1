// A histogram and a maximum: every thread goes to global memory, or each block collects first.
#include <algorithm>
#include <climits>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

const int kValues = 1 << 20, kBins = 256, kThreads = 256;

__global__ void global_histogram(const unsigned char* pixels, int* bins, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&bins[pixels[i]], 1);
  }
}

// For blocks of exactly kBins threads: each thread looks after one bin.
__global__ void shared_histogram(const unsigned char* pixels, int* bins, int n) {
  __shared__ int counts[kBins];
  counts[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&counts[pixels[i]], 1);
  }
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}

__global__ void global_max(const int* values, int* best, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicMax(best, values[i]);
}

__global__ void shared_max(const int* values, int* best, int n) {
  __shared__ int block_best;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x == 0) block_best = INT_MIN;
  __syncthreads();
  if (i < n) atomicMax(&block_best, values[i]);
  __syncthreads();
  if (threadIdx.x == 0) atomicMax(best, block_best);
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

// Runs both kernels on the same input, each onto zeroed results, and charts their times.
template <class T, class Kernel>
void compare(const char* title, Kernel global, Kernel shared, int blocks,
             const std::vector<T>& input, const std::vector<int>& expected) {
  T* d_input;
  int* d_result;
  size_t result_bytes = expected.size() * sizeof(int);
  cudaMalloc(&d_input, kValues * sizeof(T));
  cudaMalloc(&d_result, result_bytes);
  cudaMemcpy(d_input, input.data(), kValues * sizeof(T), cudaMemcpyHostToDevice);

  Kernel kernels[] = {global, shared};
  float times[2];
  bool right[2];
  for (int k = 0; k < 2; ++k) {
    cudaMemset(d_result, 0, result_bytes);
    times[k] = microseconds([&](int n) {
      int grid = n == 0 ? 1 : blocks;
      kernels[k]<<<grid, kThreads>>>(d_input, d_result, n);
    });
    std::vector<int> result(expected.size());
    cudaMemcpy(result.data(), d_result, result_bytes, cudaMemcpyDeviceToHost);
    right[k] = result == expected;
  }
  cudaFree(d_input);
  cudaFree(d_result);

  printf("%s: speed-up %.1f\n", title, times[0] / times[1]);
  for (int k = 0; k < 2; ++k) {
    printf("  %s  %s %6.0f us  %s\n", k == 0 ? "global" : "shared", right[k] ? "right" : "WRONG",
           times[k],
           std::string(1 + int(45 * times[k] / std::max(times[0], times[1])), '#').c_str());
  }
  printf("\n");
}

void compare_histograms(const char* title, const std::vector<unsigned char>& pixels, int blocks) {
  std::vector<int> expected(kBins);
  for (unsigned char pixel : pixels) ++expected[pixel];
  compare(title, global_histogram, shared_histogram, blocks, pixels, expected);
}

int main() {
  std::mt19937 random(1);
  std::vector<unsigned char> noise(kValues), grey(kValues, 128);
  for (unsigned char& pixel : noise) pixel = random() % kBins;
  std::vector<int> values(kValues);
  for (int& value : values) value = random() >> 1;

  compare_histograms("Histogram of random pixels, 160 blocks", noise, 160);
  compare_histograms("Histogram of equal pixels, 160 blocks", grey, 160);
  compare_histograms("Histogram of random pixels, one per thread", noise, kValues / kThreads);
  compare("Maximum, one value per thread", global_max, shared_max, kValues / kThreads, values,
          {*std::max_element(values.begin(), values.end())});
}
