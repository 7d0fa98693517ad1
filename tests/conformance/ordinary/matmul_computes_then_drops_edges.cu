// Edge threads of a tiled product multiply unfilled tile entries and never store the result.
#include <cstdio>
#include <vector>

constexpr int T = 8, M = 13, K = 16;

__global__ void matmul(const float* a, const float* b, float* c) {
  __shared__ float sa[T][T], sb[T][T];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * T + y, col = blockIdx.x * T + x;
  float acc = 0;
  for (int k0 = 0; k0 < K; k0 += T) {
    if (row < M) sa[y][x] = a[row * K + k0 + x];
    if (col < M) sb[y][x] = b[(k0 + y) * M + col];
    __syncthreads();
    for (int k = 0; k < T; k++) acc += sa[y][k] * sb[k][x];
    __syncthreads();
  }
  if (row < M && col < M) c[row * M + col] = fmaxf(acc, 0.0f);
}

int main() {
  std::vector<float> h(M * K, 2.0f);
  float *a, *b, *c;
  size_t bytes = M * K * sizeof(float);
  cudaMalloc(&a, bytes);
  cudaMalloc(&b, bytes);
  cudaMalloc(&c, M * M * sizeof(float));
  cudaMemcpy(a, h.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(b, h.data(), bytes, cudaMemcpyHostToDevice);
  matmul<<<dim3(2, 2), dim3(T, T)>>>(a, b, c);
  cudaMemcpy(h.data(), c, M * M * sizeof(float), cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < M * M; i++) wrong += h[i] != 4.0f * K;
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
