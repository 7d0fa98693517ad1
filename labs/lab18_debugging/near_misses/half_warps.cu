// fails: requirement
// Runs of 16 threads leave two colours in every warp.
#include "grain.cuh"

__global__ void add_grain(unsigned* image, int count, int rounds) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int pixel = i / 48 * 16 + i % 16, colour = i / 16 % 3;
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
