// fails: too-slow
// Every lane is active, since each works out all three colours and keeps one.
#include "grain.cuh"

__global__ void add_grain(unsigned* image, int count, int rounds) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= 3 * count) return;
  unsigned red = image[i], green = red, blue = red;
  for (int round = 0; round < rounds; ++round) {
    red = stir_red(red, 1);
    green = stir_green(green, 1);
    blue = stir_blue(blue, 1);
  }
  image[i] = i % 3 == 0 ? red : i % 3 == 1 ? green : blue;
}
