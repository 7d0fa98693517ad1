// Bits are set or cleared one at a time in words that were never zeroed; only those are tested.
#include <cstdio>
#include <vector>

__device__ void put_bit(unsigned* word, int bit, bool on) {
  if (on)
    *word |= 1u << bit;
  else
    *word &= ~(1u << bit);
}

__global__ void pack(unsigned* words) {
  for (int b = 0; b < 20; b++) put_bit(&words[threadIdx.x], b, (threadIdx.x + b) % 4 == 0);
}

__global__ void count(const unsigned* words, int* out) {
  int n = 0;
  for (int b = 0; b < 20; b++)
    if (words[threadIdx.x] >> b & 1) n++;
  out[threadIdx.x] = n;
}

int main() {
  int h[64], *out;
  unsigned* words;
  cudaMalloc(&words, 64 * sizeof(unsigned));
  cudaMalloc(&out, sizeof h);
  pack<<<1, 64>>>(words);
  count<<<1, 64>>>(words, out);
  cudaMemcpy(h, out, sizeof h, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int n : h) wrong += n != 5;
  cudaFree(words);
  cudaFree(out);
  if (cudaGetLastError() != cudaSuccess) {
    printf("a CUDA call failed\n");
    return 1;
  }
  if (wrong) {
    printf("%d wrong results\n", wrong);
    return 1;
  }
  printf("ok\n");
  return 0;
}
