// Three kernels that the timing model was not fitted to. Run it on a real H200 and under
// `warpbox run --gpu h200`, and compare the microseconds.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void strided_copy(const int* in, int* out, int stride) {
  size_t i = (size_t)(blockIdx.x * blockDim.x + threadIdx.x) * stride;
  out[i] = in[i];
}

template <int kPadding>
__global__ void transpose(const int* in, int* out, int n) {
  __shared__ int tile[32][32 + kPadding];
  int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8) tile[threadIdx.y + j][threadIdx.x] = in[(y + j) * n + x];
  __syncthreads();
  x = blockIdx.y * 32 + threadIdx.x, y = blockIdx.x * 32 + threadIdx.y;
  for (int j = 0; j < 32; j += 8) out[(y + j) * n + x] = tile[threadIdx.x][threadIdx.y + j];
}

__global__ void work_queue(int* next, int* out, int tasks, int rounds) {
  for (int task = atomicAdd(next, 1); task < tasks; task = atomicAdd(next, 1)) {
    unsigned x = task;
    for (int i = 0; i < rounds; i++) x = (x ^ x >> 7) * 2654435761u;
    out[task] = x;
  }
}

// The median of `runs` runs, after one that warms the caches.
template <class Launch>
void measure(const char* name, int parameter, int runs, Launch launch) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  std::vector<float> times(runs + 1);
  for (float& time : times) {
    cudaEventRecord(start);
    launch();
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&time, start, stop);
  }
  std::sort(times.begin() + 1, times.end());
  printf("%s %d %.1f\n", name, parameter, 1000 * times[1 + runs / 2]);
}

int main(int argc, char** argv) {
  const int runs = argc > 1 ? std::max(1, atoi(argv[1])) : 1;
  const int threads = 1 << 22, side = 4096;
  int *in, *out, *next;
  cudaMalloc(&in, sizeof(int) * threads * 16);
  cudaMalloc(&out, sizeof(int) * threads * 16);
  cudaMalloc(&next, sizeof(int));
  cudaMemset(in, 1, sizeof(int) * threads * 16);

  printf("kernel parameter microseconds\n");
  for (int stride : {1, 4, 16}) {
    measure("strided-copy", stride, runs,
            [&] { strided_copy<<<threads / 256, 256>>>(in, out, stride); });
  }
  const dim3 grid(side / 32, side / 32), block(32, 8);
  measure("transpose-padding", 0, runs, [&] { transpose<0><<<grid, block>>>(in, out, side); });
  measure("transpose-padding", 1, runs, [&] { transpose<1><<<grid, block>>>(in, out, side); });
  for (int rounds : {8, 256}) {
    measure("work-queue", rounds, runs, [&] {
      cudaMemsetAsync(next, 0, sizeof(int));
      work_queue<<<528, 256>>>(next, out, threads / 2, rounds);
    });
  }
  return cudaGetLastError() != cudaSuccess;
}
