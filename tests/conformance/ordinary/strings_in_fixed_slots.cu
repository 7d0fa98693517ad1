// Short strings sit in fixed slots, are copied as whole words, and are read up to the terminator.
#include <cstdio>
#include <cstring>
#include <vector>

__global__ void write_words(char* slots) {
  char* s = slots + 16 * threadIdx.x;
  int n = threadIdx.x % 11;
  for (int i = 0; i < n; i++) s[i] = 'a' + i;
  s[n] = 0;
}

__global__ void copy_slots(const uint4* in, uint4* out) { out[threadIdx.x] = in[threadIdx.x]; }

__global__ void upper(char* slots) {
  for (char* p = slots + 16 * threadIdx.x; *p; p++) *p -= 'a' - 'A';
}

int main() {
  char h[32][16], *a, *b;
  cudaMalloc(&a, sizeof h);
  cudaMalloc(&b, sizeof h);
  write_words<<<1, 32>>>(a);
  copy_slots<<<1, 32>>>((const uint4*)a, (uint4*)b);
  upper<<<1, 32>>>(b);
  cudaMemcpy(h, b, sizeof h, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < 32; i++)
    wrong += (int)strlen(h[i]) != i % 11 || strncmp(h[i], "ABCDEFGHIJ", i % 11) != 0;
  cudaFree(a);
  cudaFree(b);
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
