// Structs with padding are filled field by field and then copied whole through shared memory.
#include <cstdio>
#include <vector>

struct Record {
  char tag;
  double weight;
  short id;
};

__global__ void fill(Record* r) {
  int i = threadIdx.x;
  r[i].tag = 'a' + i % 26;
  r[i].weight = i * 0.5;
  r[i].id = i;
}

__global__ void reverse(Record* r) {
  __shared__ Record s[64];
  s[threadIdx.x] = r[threadIdx.x];
  __syncthreads();
  r[threadIdx.x] = s[63 - threadIdx.x];
}

int main() {
  Record h[64], *d;
  cudaMalloc(&d, sizeof h);
  fill<<<1, 64>>>(d);
  reverse<<<1, 64>>>(d);
  cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < 64; i++) {
    Record r = h[63 - i];
    wrong += r.tag != 'a' + i % 26 || r.weight != i * 0.5 || r.id != i;
  }
  cudaFree(d);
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
