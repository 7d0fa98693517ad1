// A five-point stencil loads a tile with a halo and never fills or uses the four corners.
#include <cstdio>
#include <vector>

constexpr int N = 32, T = 8;
__device__ int at(const int* a, int y, int x) {
  return y >= 0 && y < N && x >= 0 && x < N ? a[y * N + x] : 0;
}

__global__ void stencil(const int* in, int* out) {
  __shared__ int t[T + 2][T + 2];
  int tx = threadIdx.x + 1, ty = threadIdx.y + 1;
  int x = blockIdx.x * T + threadIdx.x, y = blockIdx.y * T + threadIdx.y;
  t[ty][tx] = at(in, y, x);
  if (tx == 1) t[ty][0] = at(in, y, x - 1);
  if (tx == T) t[ty][T + 1] = at(in, y, x + 1);
  if (ty == 1) t[0][tx] = at(in, y - 1, x);
  if (ty == T) t[T + 1][tx] = at(in, y + 1, x);
  __syncthreads();
  out[y * N + x] = t[ty - 1][tx] + t[ty + 1][tx] + t[ty][tx - 1] + t[ty][tx + 1];
}

int main() {
  std::vector<int> h(N * N, 1);
  int *in, *out;
  size_t bytes = N * N * sizeof(int);
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  cudaMemcpy(in, h.data(), bytes, cudaMemcpyHostToDevice);
  stencil<<<dim3(N / T, N / T), dim3(T, T)>>>(in, out);
  cudaMemcpy(h.data(), out, bytes, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int y = 0; y < N; y++)
    for (int x = 0; x < N; x++)
      wrong += h[y * N + x] != (x > 0) + (y > 0) + (x < N - 1) + (y < N - 1);
  cudaFree(in);
  cudaFree(out);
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
