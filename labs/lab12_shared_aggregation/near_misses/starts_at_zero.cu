// fails: wrong-result
// A block's maximum that starts at 0 is wrong when every value is negative.
const int kBins = 256;

__global__ void histogram(const unsigned char* pixels, int* bins, int n) {
  __shared__ int counts[kBins];
  for (int bin = threadIdx.x; bin < kBins; bin += blockDim.x) counts[bin] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&counts[pixels[i]], 1);
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < kBins; bin += blockDim.x) atomicAdd(&bins[bin], counts[bin]);
}

__global__ void maximum(const int* values, int* best, int n) {
  __shared__ int block_best;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x == 0) block_best = 0;
  __syncthreads();
  if (i < n) atomicMax(&block_best, values[i]);
  __syncthreads();
  if (threadIdx.x == 0) atomicMax(&best[0], block_best);
}
