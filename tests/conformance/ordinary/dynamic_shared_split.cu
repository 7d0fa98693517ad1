// One extern __shared__ array is split into three, inside a branch that whole blocks take.
#include <cstdio>
#include <vector>

__global__ void mix(double* out, int n) {
  extern __shared__ double pool[];
  double* weight = pool;
  int* index = (int*)(weight + n);
  char* flag = (char*)(index + n);
  int t = threadIdx.x;
  if (blockIdx.x % 2 == 0) {
    weight[t] = t * 0.5;
    index[t] = n - 1 - t;
    flag[t] = t % 2;
    __syncthreads();
    out[blockIdx.x * n + t] = flag[index[t]] ? weight[index[t]] : 0;
  } else {
    out[blockIdx.x * n + t] = -1;
  }
}

int main() {
  const int n = 50;
  double h[4 * n], *d;
  cudaMalloc(&d, sizeof h);
  mix<<<4, n, n*(sizeof(double) + sizeof(int) + 1)>>>(d, n);
  cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < 4 * n; i++) {
    int j = n - 1 - i % n;
    wrong += h[i] != (i / n % 2 ? -1 : j % 2 ? j * 0.5 : 0);
  }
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
