// C = A * B for n x n floats in 16 x 16 shared tiles, with A[i] = i and B[i] = 2i (row-major).
#include <cuda_runtime.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                                \
  do {                                                             \
    cudaError_t err = (call);                                      \
    if (err != cudaSuccess) {                                      \
      fprintf(stderr, "%s: %s\n", #call, cudaGetErrorString(err)); \
      return 2;                                                    \
    }                                                              \
  } while (0)

#define TILE 16

__global__ void matmul(const float* a, const float* b, float* c, int n) {
  __shared__ float tile_a[TILE][TILE];
  __shared__ float tile_b[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int col = blockIdx.x * TILE + tx;
  int row = blockIdx.y * TILE + ty;
  float acc = 0.0f;
  for (int base = 0; base < n; base += TILE) {
    tile_a[ty][tx] = a[row * n + base + tx];
    tile_b[ty][tx] = b[(base + ty) * n + col];
    __syncthreads();
    for (int k = 0; k < TILE; k++) acc += tile_a[ty][k] * tile_b[k][tx];
    __syncthreads();
  }
  c[row * n + col] = acc;
}

int main(int argc, char** argv) {
  int n = argc > 1 ? atoi(argv[1]) : 128;
  if (n < TILE || n > 2048 || n % TILE != 0) {
    fprintf(stderr, "usage: %s [n], n a multiple of 16, 16 <= n <= 2048\n", argv[0]);
    return 2;
  }
  std::vector<float> a(n * n), b(n * n), c(n * n);
  for (int i = 0; i < n * n; i++) {
    a[i] = (float)i;
    b[i] = (float)(2 * i);
  }

  size_t bytes = n * n * sizeof(float);
  float *d_a, *d_b, *d_c;
  CHECK(cudaMalloc(&d_a, bytes));
  CHECK(cudaMalloc(&d_b, bytes));
  CHECK(cudaMalloc(&d_c, bytes));
  CHECK(cudaMemcpy(d_a, a.data(), bytes, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy(d_b, b.data(), bytes, cudaMemcpyHostToDevice));
  dim3 grid(n / TILE, n / TILE), block(TILE, TILE);
  matmul<<<grid, block>>>(d_a, d_b, d_c, n);
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpy(c.data(), d_c, bytes, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(d_a));
  CHECK(cudaFree(d_b));
  CHECK(cudaFree(d_c));

  // Closed form of the sum over k of (row*n + k) * 2*(k*n + col), so that the check is O(n^2).
  double m = n, s1 = m * (m - 1) / 2, s2 = s1 * (2 * m - 1) / 3;
  for (int row = 0; row < n; row++) {
    for (int col = 0; col < n; col++) {
      double expected = 2 * (row * m * m * (s1 + col) + m * s2 + col * s1);
      double got = c[row * n + col];
      if (!(fabs(got - expected) <= 1e-7 * m * expected)) {
        printf("wrong: c[%d][%d] = %.9g, expected %.9g\n", row, col, got, expected);
        return 1;
      }
    }
  }
  printf("ok\n");
  return 0;
}
