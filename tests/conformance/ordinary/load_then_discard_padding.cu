// Threads load from a buffer rounded up to the block size, then discard the padding with ?:.
#include <cstdio>
#include <vector>

__global__ void sum(const float* in, int n, float* total) {
  __shared__ float s[64];
  int t = threadIdx.x, i = blockIdx.x * 64 + t;
  float v = in[i];
  s[t] = i < n ? v * v : 0.0f;
  __syncthreads();
  for (int d = 32; d > 0; d /= 2) {
    if (t < d) s[t] += s[t + d];
    __syncthreads();
  }
  if (t == 0) atomicAdd(total, s[0]);
}

int main() {
  const int n = 150, blocks = (n + 63) / 64;
  std::vector<float> h(n, 2.0f);
  float *in, *total, got;
  cudaMalloc(&in, blocks * 64 * sizeof(float));
  cudaMalloc(&total, sizeof(float));
  cudaMemset(total, 0, sizeof(float));
  cudaMemcpy(in, h.data(), n * sizeof(float), cudaMemcpyHostToDevice);
  sum<<<blocks, 64>>>(in, n, total);
  cudaMemcpy(&got, total, sizeof got, cudaMemcpyDeviceToHost);
  int wrong = got != 4.0f * n;
  cudaFree(in);
  cudaFree(total);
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
