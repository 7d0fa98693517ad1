// Warp 0 shuffles all 32 slots of an array of warp sums, but only filled ones reach lane 0.
#include <cstdio>
#include <vector>

__device__ int warp_sum(int v, int lanes) {
  for (int d = lanes / 2; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
  return v;
}

__global__ void block_sum(int* out) {
  __shared__ int sums[32];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  int v = warp_sum(threadIdx.x, 32);
  if (lane == 0) sums[warp] = v;
  __syncthreads();
  if (warp == 0) {
    v = warp_sum(sums[lane], blockDim.x / 32);
    if (lane == 0) atomicAdd(out, v);
  }
}

int main() {
  int got, *d;
  cudaMalloc(&d, sizeof got);
  cudaMemset(d, 0, sizeof got);
  block_sum<<<3, 128>>>(d);
  cudaMemcpy(&got, d, sizeof got, cudaMemcpyDeviceToHost);
  int wrong = got != 3 * 127 * 64;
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
