// Oversized scratch from cudaMallocAsync is filled in one stream, then used and freed in another.
#include <cstdio>
#include <vector>

__global__ void produce(int* s) { s[threadIdx.x] = threadIdx.x; }

__global__ void consume(const int* s, int* out) { out[threadIdx.x] += s[63 - threadIdx.x]; }

int main() {
  cudaStream_t a, b;
  cudaEvent_t ready;
  int h[64], *out;
  cudaStreamCreateWithFlags(&a, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&b, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&ready, cudaEventDisableTiming);
  cudaMalloc(&out, sizeof h);
  cudaMemsetAsync(out, 0, sizeof h, b);
  for (int round = 0; round < 3; round++) {
    int* scratch;
    cudaMallocAsync(&scratch, 4096, a);
    produce<<<1, 64, 0, a>>>(scratch);
    cudaEventRecord(ready, a);
    cudaStreamWaitEvent(b, ready, 0);
    consume<<<1, 64, 0, b>>>(scratch, out);
    cudaFreeAsync(scratch, b);
  }
  cudaMemcpyAsync(h, out, sizeof h, cudaMemcpyDeviceToHost, b);
  cudaStreamSynchronize(b);
  int wrong = 0;
  for (int i = 0; i < 64; i++) wrong += h[i] != 3 * (63 - i);
  cudaEventDestroy(ready);
  cudaStreamDestroy(a);
  cudaStreamDestroy(b);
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
