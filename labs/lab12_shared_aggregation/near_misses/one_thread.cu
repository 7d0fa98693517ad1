// fails: too-slow
// One thread finds the maximum alone.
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
  if (blockIdx.x != 0 || threadIdx.x != 0) return;
  int largest = best[0];
  for (int i = 0; i < n; ++i) largest = max(largest, values[i]);
  best[0] = largest;
}
