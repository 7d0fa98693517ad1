// A pitched image is backed up with one flat copy, row padding and all, and then inverted.
#include <cstdio>
#include <vector>

constexpr int W = 37, H = 11;

__global__ void invert(int* image, size_t pitch) {
  int* row = (int*)((char*)image + blockIdx.x * pitch);
  if (threadIdx.x < W) row[threadIdx.x] = 255 - row[threadIdx.x];
}

int main() {
  int h[H][W], *a, *b;
  size_t pitch;
  for (int y = 0; y < H; y++)
    for (int x = 0; x < W; x++) h[y][x] = x + y;
  cudaMallocPitch(&a, &pitch, sizeof h[0], H);
  cudaMalloc(&b, pitch * H);
  cudaMemcpy2D(a, pitch, h, sizeof h[0], sizeof h[0], H, cudaMemcpyHostToDevice);
  cudaMemcpy(b, a, pitch * H, cudaMemcpyDeviceToDevice);
  invert<<<H, 64>>>(b, pitch);
  cudaMemcpy2D(h, sizeof h[0], b, pitch, sizeof h[0], H, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int y = 0; y < H; y++)
    for (int x = 0; x < W; x++) wrong += h[y][x] != 255 - x - y;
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
