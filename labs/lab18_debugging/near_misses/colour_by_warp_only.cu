// fails: wrong-result
// Takes the colour from the warp, but still the word from the thread.
#include "grain.cuh"

__global__ void add_grain(unsigned* image, int count, int rounds) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int pixel = i / 3, colour = i / 32 % 3;
  if (pixel >= count) return;
  unsigned* word = &image[i];
  if (colour == 0) {
    *word = stir_red(*word, rounds);
  } else if (colour == 1) {
    *word = stir_green(*word, rounds);
  } else {
    *word = stir_blue(*word, rounds);
  }
}
