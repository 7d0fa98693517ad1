// Two buffers need one barrier a round. Each third of the threads takes one colour.
#include "grain.cuh"

__global__ void running_totals(const int* in, int* out, int n) {
  __shared__ int tiles[2][1024];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t, now = 0;
  tiles[0][t] = i < n ? in[i] : 0;
  for (int d = 1; d < 1024; d *= 2, now = 1 - now) {
    __syncthreads();
    tiles[1 - now][t] = tiles[now][t] + (t >= d ? tiles[now][t - d] : 0);
  }
  if (i < n) out[i] = tiles[now][t];
}

__global__ void add_grain(unsigned* image, int count, int rounds) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int pixel = i % count, colour = i / count;
  if (colour >= 3) return;
  unsigned* word = &image[3 * pixel + colour];
  if (colour == 0) {
    *word = stir_red(*word, rounds);
  } else if (colour == 1) {
    *word = stir_green(*word, rounds);
  } else {
    *word = stir_blue(*word, rounds);
  }
}
