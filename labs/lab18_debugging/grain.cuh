// Film grain: each colour is stirred in its own way. The grader uses its own copy of this file.
#pragma once

__device__ inline unsigned stir_red(unsigned x, int rounds) {
  for (int round = 0; round < rounds; ++round) x = (x ^ (x >> 7)) * 5 + (x >> 19 ^ x << 4);
  return x;
}

__device__ inline unsigned stir_green(unsigned x, int rounds) {
  for (int round = 0; round < rounds; ++round) x = (x * 9 + 1) ^ ((x >> 11) - (x << 6 | x >> 26));
  return x;
}

__device__ inline unsigned stir_blue(unsigned x, int rounds) {
  for (int round = 0; round < rounds; ++round) x = ((x << 13 ^ x) + 7) ^ (x >> 5 & ~(x << 2));
  return x;
}
