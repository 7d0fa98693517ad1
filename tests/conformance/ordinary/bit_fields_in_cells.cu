// Bit-fields are assigned one by one in fresh memory, leaving spare bits that nothing uses.
#include <cstdio>
#include <vector>

struct Cell {
  unsigned alive : 1;
  unsigned age : 6;
  unsigned spare : 9;
};

__global__ void seed(Cell* c) {
  c[threadIdx.x].alive = threadIdx.x % 2;
  c[threadIdx.x].age = threadIdx.x % 50;
}

__global__ void grow(Cell* cells) {
  Cell c = cells[threadIdx.x];
  if (c.alive) c.age++;
  cells[threadIdx.x] = c;
}

int main() {
  Cell h[64], *d;
  cudaMalloc(&d, sizeof h);
  seed<<<1, 64>>>(d);
  grow<<<1, 64>>>(d);
  cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < 64; i++) wrong += h[i].alive != i % 2 || h[i].age != i % 50 + i % 2;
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
