// fails: race
// Right by luck when block 0 clears the bins before any other block counts.
__global__ void histogram(const unsigned char* pixels, int* bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < 256) bins[i] = 0;
  __syncthreads();
  if (i < n) atomicAdd(&bins[pixels[i]], 1);
}
