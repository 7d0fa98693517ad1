// y = alpha * A * x + beta * y is called with beta 0 on a fresh y, whose old value is ignored.
#include <cstdio>
#include <vector>

template <typename T>
__global__ void gemv(int n, T alpha, const T* a, const T* x, T beta, T* y) {
  int r = threadIdx.x;
  if (r >= n) return;
  T old = y[r], dot = 0;
  for (int c = 0; c < n; c++) dot += a[r * n + c] * x[c];
  y[r] = alpha * dot + (beta == T(0) ? T(0) : beta * old);
}

int main() {
  const int n = 20;
  std::vector<double> h(n * n, 2.0);
  double *a, *x, *y;
  cudaMalloc(&a, n * n * sizeof(double));
  cudaMalloc(&x, n * sizeof(double));
  cudaMalloc(&y, n * sizeof(double));
  cudaMemcpy(a, h.data(), n * n * sizeof(double), cudaMemcpyHostToDevice);
  cudaMemcpy(x, h.data(), n * sizeof(double), cudaMemcpyHostToDevice);
  gemv<<<1, 32>>>(n, 1.0, a, x, 0.0, y);
  gemv<<<1, 32>>>(n, 1.0, a, x, 2.0, y);
  cudaMemcpy(h.data(), y, n * sizeof(double), cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < n; i++) wrong += h[i] != 12.0 * n;
  cudaFree(a);
  cudaFree(x);
  cudaFree(y);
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
