// Each warp scans by shuffles, then adds the earlier warps' sums. A block is split by colour.
#include "grain.cuh"

__global__ void running_totals(const int* in, int* out, int n) {
  __shared__ int sums[32];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t, warp = t / 32, lane = t % 32;
  int lanes = min(32, int(blockDim.x) - 32 * warp);
  unsigned mask = 0xffffffffu >> (32 - lanes);
  int total = i < n ? in[i] : 0;
  for (int d = 1; d < 32; d *= 2) {
    int left = __shfl_up_sync(mask, total, d);
    if (lane >= d) total += left;
  }
  if (lane == lanes - 1) sums[warp] = total;
  __syncthreads();
  for (int earlier = 0; earlier < warp; ++earlier) total += sums[earlier];
  if (i < n) out[i] = total;
}

__global__ void add_grain(unsigned* image, int count, int rounds) {
  int third = blockDim.x / 3;
  int pixel = blockIdx.x * third + threadIdx.x % third, colour = threadIdx.x / third;
  if (pixel >= count) return;
  unsigned* word = &image[3 * pixel + colour];
  if (colour == 0) {
    *word = stir_red(*word, rounds);
  } else if (colour == 1) {
    *word = stir_green(*word, rounds);
  } else {
    *word = stir_blue(*word, rounds);
  }
}
