// Lab 12: aggregation in shared memory. Only the kernels are graded; main() is yours to experiment
// with.
#include <algorithm>
#include <climits>
#include <cstdio>
#include <random>
#include <vector>

const int kBins = 256;

// Adds to bins[level] the number of pixels with that level. Blocks have any size, and the launch
// may have fewer threads than pixels.
__global__ void histogram(const unsigned char* pixels, int* bins, int n) {
  __shared__ int counts[kBins];
  // TODO: the three steps below race with each other. Keep them apart.
  for (int bin = threadIdx.x; bin < kBins; bin += blockDim.x) counts[bin] = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&counts[pixels[i]], 1);
  }
  for (int bin = threadIdx.x; bin < kBins; bin += blockDim.x) atomicAdd(&bins[bin], counts[bin]);
}

// Raises best[0] to the largest of values[0] to values[n - 1]. The launch has at least n threads.
__global__ void maximum(const int* values, int* best, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  // TODO: find the block's maximum in shared memory, and send only that to best[0].
  if (i < n) atomicMax(&best[0], values[i]);
}

int main() {
  const int n = 10000;
  std::vector<unsigned char> pixels(n);
  std::vector<int> values(n), bins(kBins), expected_bins(kBins);
  std::mt19937 random(1);
  for (int i = 0; i < n; ++i) {
    pixels[i] = random() % kBins;
    ++expected_bins[pixels[i]];
    values[i] = -1 - int(random() % 1000000);
  }
  int best = INT_MIN;

  unsigned char* d_pixels;
  int *d_bins, *d_values, *d_best;
  cudaMalloc(&d_pixels, n);
  cudaMalloc(&d_bins, kBins * sizeof(int));
  cudaMalloc(&d_values, n * sizeof(int));
  cudaMalloc(&d_best, sizeof(int));
  cudaMemcpy(d_pixels, pixels.data(), n, cudaMemcpyHostToDevice);
  cudaMemset(d_bins, 0, kBins * sizeof(int));
  cudaMemcpy(d_values, values.data(), n * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemcpy(d_best, &best, sizeof(int), cudaMemcpyHostToDevice);

  histogram<<<8, 128>>>(d_pixels, d_bins, n);
  maximum<<<(n + 255) / 256, 256>>>(d_values, d_best, n);

  cudaMemcpy(bins.data(), d_bins, kBins * sizeof(int), cudaMemcpyDeviceToHost);
  cudaMemcpy(&best, d_best, sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(d_pixels);
  cudaFree(d_bins);
  cudaFree(d_values);
  cudaFree(d_best);
  int wrong = 0;
  for (int bin = 0; bin < kBins; ++bin) wrong += bins[bin] != expected_bins[bin];
  int expected = *std::max_element(values.begin(), values.end());
  printf("histogram: %d of %d bins are wrong\n", wrong, kBins);
  printf("maximum: expected %d, actual %d\n", expected, best);
  return wrong == 0 && best == expected ? 0 : 1;
}
