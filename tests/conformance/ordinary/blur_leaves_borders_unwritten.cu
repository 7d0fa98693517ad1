// Two blur passes write a shrinking interior; the borders stay unwritten and unread.
#include <cstdio>
#include <vector>

constexpr int N = 24;

__global__ void blur(const float* in, float* out, int margin) {
  int x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  if (x < margin || y < margin || x >= N - margin || y >= N - margin) return;
  const float* c = in + y * N + x;
  out[y * N + x] = 0.25f * (c[-1] + c[1] + c[-N] + c[N]);
}

int main() {
  float h[N * N], *a, *b, *c;
  for (int i = 0; i < N * N; i++) h[i] = i;
  cudaMalloc(&a, sizeof h);
  cudaMalloc(&b, sizeof h);
  cudaMalloc(&c, sizeof h);
  cudaMemcpy(a, h, sizeof h, cudaMemcpyHostToDevice);
  blur<<<dim3(3, 3), dim3(8, 8)>>>(a, b, 1);
  blur<<<dim3(3, 3), dim3(8, 8)>>>(b, c, 2);
  cudaMemcpy(h, c, sizeof h, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int y = 2; y < N - 2; y++)
    for (int x = 2; x < N - 2; x++) wrong += h[y * N + x] != y * N + x;
  cudaFree(a);
  cudaFree(b);
  cudaFree(c);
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
