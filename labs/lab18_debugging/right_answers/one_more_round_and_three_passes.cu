// The starter's loop, with one more round after it. The whole grid makes a pass for each colour.
#include "grain.cuh"

__global__ void running_totals(const int* in, int* out, int n) {
  __shared__ int tile[1024];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t, d = 1;
  tile[t] = i < n ? in[i] : 0;
  for (; 2 * d <= blockDim.x; d *= 2) {
    __syncthreads();
    int left = t >= d ? tile[t - d] : 0;
    __syncthreads();
    tile[t] += left;
  }
  __syncthreads();
  if (i < n) out[i] = tile[t] + (t >= d ? tile[t - d] : 0);
}

__global__ void add_grain(unsigned* image, int count, int rounds) {
  int first = 3 * (blockIdx.x * blockDim.x + threadIdx.x), stride = 3 * gridDim.x * blockDim.x;
  for (int i = first; i < 3 * count; i += stride) image[i] = stir_red(image[i], rounds);
  for (int i = first + 1; i < 3 * count; i += stride) image[i] = stir_green(image[i], rounds);
  for (int i = first + 2; i < 3 * count; i += stride) image[i] = stir_blue(image[i], rounds);
}
