// fails: too-slow
// Right, with no barrier to get wrong, because it uses no shared memory.
__global__ void histogram(const unsigned char* pixels, int* bins, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&bins[pixels[i]], 1);
  }
}

__global__ void maximum(const int* values, int* best, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicMax(&best[0], values[i]);
}
