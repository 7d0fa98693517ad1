// Sums go up a tree and down again. A thread takes a whole pixel, and two thirds have none.
#include "grain.cuh"

__global__ void running_totals(const int* in, int* out, int n) {
  __shared__ int tile[1024];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t, size = blockDim.x, d = 1;
  tile[t] = i < n ? in[i] : 0;
  for (; d < size; d *= 2) {
    __syncthreads();
    if ((t + 1) % (2 * d) == 0) tile[t] += tile[t - d];
  }
  for (d /= 2; d >= 1; d /= 2) {
    __syncthreads();
    if ((t + 1) % (2 * d) == 0 && t + d < size) tile[t + d] += tile[t];
  }
  __syncthreads();
  if (i < n) out[i] = tile[t];
}

__global__ void add_grain(unsigned* image, int count, int rounds) {
  int pixel = blockIdx.x * blockDim.x + threadIdx.x;
  if (pixel >= count) return;
  unsigned* words = &image[3 * pixel];
  words[0] = stir_red(words[0], rounds);
  words[1] = stir_green(words[1], rounds);
  words[2] = stir_blue(words[2], rounds);
}
