// Most threads return after the last barrier; one warp ends the reduction with __syncwarp.
#include <cstdio>
#include <vector>

__global__ void reduce(int* partial) {
  __shared__ int s[128];
  int t = threadIdx.x;
  s[t] = blockIdx.x * 128 + t;
  __syncthreads();
  for (int d = 64; d >= 32; d /= 2) {
    if (t < d) s[t] += s[t + d];
    __syncthreads();
  }
  if (t >= 32) return;
  int v = s[t];
  for (int d = 16; d > 0; d /= 2) {
    v += s[t + d];
    __syncwarp();
    s[t] = v;
    __syncwarp();
  }
  if (t == 0) partial[blockIdx.x] = v;
}

int main() {
  int h[4], *d;
  cudaMalloc(&d, sizeof h);
  reduce<<<4, 128>>>(d);
  cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
  int wrong = h[0] + h[1] + h[2] + h[3] != 511 * 512 / 2;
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
