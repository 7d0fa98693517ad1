// A practitioner's book in plain C: timers, unrolled reductions in place, a table of kernels,
// padded shared tiles, structures of arrays, and work split over streams with callbacks.
#include <cuda_runtime.h>
#include <stdio.h>
#include <sys/time.h>

#define CHECK(call)                                                                      \
  {                                                                                      \
    const cudaError_t error = call;                                                      \
    if (error != cudaSuccess) {                                                          \
      fprintf(stderr, "Error: %s:%d, code: %d, reason: %s\n", __FILE__, __LINE__, error, \
              cudaGetErrorString(error));                                                \
      exit(1);                                                                           \
    }                                                                                    \
  }
#define BDIMX 16
#define BDIMY 8
#define IPAD 2
#define LEN 64
#define NSTREAM 4

inline double seconds() {
  struct timeval tp;
  struct timezone tzp;
  int i = gettimeofday(&tp, &tzp);
  return ((double)tp.tv_sec + (double)tp.tv_usec * 1.e-6);
}

__global__ void reduceNeighbored(int* g_idata, int* g_odata, unsigned int n) {
  unsigned int tid = threadIdx.x;
  int* idata = g_idata + blockIdx.x * blockDim.x;
  if (blockIdx.x * blockDim.x + tid >= n) return;
  for (int stride = 1; stride < blockDim.x; stride *= 2) {
    if ((tid % (2 * stride)) == 0) idata[tid] += idata[tid + stride];
    __syncthreads();
  }
  if (tid == 0) g_odata[blockIdx.x] = idata[0];
}

__global__ void reduceUnrolling4(int* g_idata, int* g_odata, unsigned int n) {
  register unsigned int tid = threadIdx.x, idx = blockIdx.x * blockDim.x * 4 + threadIdx.x;
  int* idata = g_idata + blockIdx.x * blockDim.x * 4;
  if (idx + 3 * blockDim.x < n) {
    int *ptr = g_idata + idx, sum = 0;
#pragma unroll 4
    for (int i = 0; i < 4; i++, ptr += blockDim.x) sum += *ptr;
    g_idata[idx] = sum;
  }
  __syncthreads();
  for (int stride = blockDim.x / 2; stride > 32; stride >>= 1) {
    if (tid < stride) idata[tid] += idata[tid + stride];
    __syncthreads();
  }
  if (tid < 32) {
    volatile int* vmem = idata;
    int v = vmem[tid];
#define STEP(d)       \
  v += vmem[tid + d]; \
  __syncwarp();       \
  vmem[tid] = v;      \
  __syncwarp();
    STEP(32) STEP(16) STEP(8) STEP(4) STEP(2) STEP(1)
  }
  if (tid == 0) g_odata[blockIdx.x] = idata[0];
}

__inline__ __device__ int warpReduce(int sum) {
  for (int mask = warpSize / 2; mask; mask /= 2) sum += __shfl_xor_sync(0xffffffff, sum, mask);
  return sum;
}

__global__ void reduceShfl(int* g_idata, int* g_odata, unsigned int n) {
  static __shared__ int smem[32];
  int laneIdx = threadIdx.x % warpSize, warpIdx = threadIdx.x / warpSize;
  int sum = warpReduce(g_idata[blockIdx.x * blockDim.x + threadIdx.x]);
  if (laneIdx == 0) smem[warpIdx] = sum;
  __syncthreads();
  sum = (threadIdx.x < blockDim.x / warpSize) ? smem[laneIdx] : 0;
  if (warpIdx == 0) sum = warpReduce(sum);
  if (threadIdx.x == 0) g_odata[blockIdx.x] = sum;
}

__global__ void transposeDynPad(int* out, int* in, const int nx, const int ny) {
  extern __shared__ int tile[];
  unsigned int bidx = threadIdx.y * blockDim.x + threadIdx.x;
  unsigned int irow = bidx / blockDim.y, icol = bidx % blockDim.y;
  tile[threadIdx.y * (blockDim.x + IPAD) + threadIdx.x] =
      in[(blockDim.y * blockIdx.y + threadIdx.y) * nx + blockDim.x * blockIdx.x + threadIdx.x];
  __syncthreads();
  out[(blockDim.x * blockIdx.x + irow) * ny + blockDim.y * blockIdx.y + icol] =
      tile[icol * (blockDim.x + IPAD) + irow];
}

struct InnerArray {
  float x[LEN];
  float y[LEN];
};
__device__ float devData;

__global__ void testInnerArray(InnerArray data, InnerArray* result, float* total) {
  result->x[threadIdx.x] = data.y[LEN - 1 - threadIdx.x] + 10.f;
  data.x[threadIdx.x] *= 2;
  result->y[threadIdx.x] = data.x[threadIdx.x] + data.x[0];
  atomicAdd(total, result->y[threadIdx.x]);
}

__global__ void square(int* v) {
  v[blockIdx.x * blockDim.x + threadIdx.x] *= v[blockIdx.x * blockDim.x + threadIdx.x];
}

int finished[NSTREAM];
void CUDART_CB my_callback(cudaStream_t stream, cudaError_t status, void* data) {
  finished[(size_t)data] = 1 + status;
}

int main(int argc, char** argv) {
  int size = 1 << 12, blocksize = argc > 1 ? atoi(argv[1]) : 128;
  size_t bytes = size * sizeof(int);
  int *h, *d_in = NULL, *d_out = NULL;
  CHECK(cudaSetDevice(0));
  CHECK(cudaDeviceSetCacheConfig(cudaFuncCachePreferShared));
  CHECK(cudaMallocHost((void**)&h, bytes));
  for (int i = 0; i < size; i++) h[i] = (i * 37 + i / 5) & 0xFF;
  CHECK(cudaMalloc((void**)&d_in, bytes));
  CHECK(cudaMalloc((int**)&d_out, bytes));
  dim3 block(blocksize, 1);
  for (int which = 0; which < 3; which++) {
    void (*kernel)(int*, int*, unsigned int);
    char* name;
    dim3 grid((size + block.x - 1) / block.x, 1);
    switch (which) {
      case 0:
        kernel = &reduceNeighbored;
        name = "neighbored";
        break;
      case 1:
        kernel = reduceUnrolling4;
        name = "unrolling4";
        grid.x /= 4;
        break;
      default: kernel = reduceShfl; name = "shuffle";
    }
    CHECK(cudaMemcpy(d_in, h, bytes, cudaMemcpyHostToDevice));
    CHECK(cudaFuncSetCacheConfig(kernel, cudaFuncCachePreferL1));
    double iStart = seconds();
    kernel<<<grid, block>>>(d_in, d_out, size);
    CHECK(cudaDeviceSynchronize());
    double iElaps = seconds() - iStart;
    int partial[grid.x], gpu_sum = 0;
    CHECK(cudaMemcpy(partial, d_out, sizeof partial, cudaMemcpyDeviceToHost));
    for (int i = 0; i < grid.x; i++) gpu_sum += partial[i];
    printf("%-10s sum %d <<<grid %d block %d>>> timed %d\n", name, gpu_sum, grid.x, block.x,
           iElaps >= 0);
  }

  transposeDynPad<<<dim3(128 / BDIMX, 32 / BDIMY), dim3(BDIMX, BDIMY),
                    (BDIMX + IPAD) * BDIMY * sizeof(int)>>>(d_out, d_in, 128, 32);
  CHECK(cudaGetLastError());
  cudaStream_t* streams = (cudaStream_t*)malloc(NSTREAM * sizeof(cudaStream_t));
  cudaEvent_t done[NSTREAM], start, stop;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));
  CHECK(cudaEventRecord(start, 0));
  for (size_t i = 0; i < NSTREAM; i++) {
    int count = size / NSTREAM, offset = i * count;
    CHECK(cudaStreamCreate(&streams[i]));
    CHECK(cudaEventCreateWithFlags(&done[i], cudaEventDisableTiming));
    square<<<count / 128, 128, 0, streams[i]>>>(d_out + offset);
    CHECK(cudaMemcpyAsync(&h[offset], &d_out[offset], count * sizeof(int), cudaMemcpyDeviceToHost,
                          streams[i]));
    CHECK(cudaStreamAddCallback(streams[i], my_callback, (void*)i, 0));
    CHECK(cudaEventRecord(done[i], streams[i]));
    CHECK(cudaStreamWaitEvent(streams[NSTREAM - 1 > i ? i : 0], done[i], 0));
  }
  CHECK(cudaEventRecord(stop, 0));
  while (cudaEventQuery(stop) == cudaErrorNotReady) {
  }
  float elapsed;
  CHECK(cudaEventElapsedTime(&elapsed, start, stop));
  printf("%d %d %d, callbacks %d %d, timed %d\n", h[1], h[33], h[size - 1], finished[0],
         finished[3], elapsed > 0);

  InnerArray data, *result;
  float value = 0.5f, *total;
  for (int i = 0; i < LEN; i++) data.x[i] = i + 1, data.y[i] = -i;
  CHECK(cudaMallocManaged(&result, sizeof(InnerArray)));
  CHECK(cudaGetSymbolAddress((void**)&total, devData));
  CHECK(cudaMemcpy(total, &value, sizeof(float), cudaMemcpyHostToDevice));
  testInnerArray<<<1, LEN>>>(data, result, total);
  CHECK(cudaMemcpyFromSymbol(&value, devData, sizeof(float)));
  CHECK(cudaDeviceSynchronize());
  printf("%5.2f %5.2f %f\n", result->x[3], result->y[9], value);
  CHECK(cudaDeviceReset());
  return EXIT_SUCCESS;
}
