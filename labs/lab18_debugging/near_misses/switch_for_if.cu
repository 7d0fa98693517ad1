// fails: requirement
// Another way to write the branch parts the lanes just the same.
#include "grain.cuh"

__global__ void add_grain(unsigned* image, int count, int rounds) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= 3 * count) return;
  switch (i % 3) {
    case 0: image[i] = stir_red(image[i], rounds); break;
    case 1: image[i] = stir_green(image[i], rounds); break;
    default: image[i] = stir_blue(image[i], rounds);
  }
}
