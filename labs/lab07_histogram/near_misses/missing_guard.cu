// fails: out-of-bounds
// Right only when the grid has exactly n threads.
__global__ void histogram(const unsigned char* pixels, int* bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(&bins[pixels[i]], 1);
}
