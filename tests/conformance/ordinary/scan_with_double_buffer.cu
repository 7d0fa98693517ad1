// A scan swaps two halves of a shared array; a value is set and used under the same condition.
#include <cstdio>
#include <vector>

template <int N>
__global__ void scan(int* data) {
  __shared__ int buf[2][N];
  int t = threadIdx.x, cur = 0;
  buf[0][t] = data[t];
  __syncthreads();
  for (int d = 1; d < N; d *= 2) {
    int left;
    if (t >= d) left = buf[cur][t - d];
    int v = buf[cur][t];
    if (t >= d) v += left;
    cur ^= 1;
    buf[cur][t] = v;
    __syncthreads();
  }
  data[t] = buf[cur][t];
}

int main() {
  int h[128], *d;
  for (int i = 0; i < 128; i++) h[i] = i;
  cudaMalloc(&d, sizeof h);
  cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice);
  scan<128><<<1, 128>>>(d);
  cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < 128; i++) wrong += h[i] != i * (i + 1) / 2;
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
