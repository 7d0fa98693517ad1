// Reductions as vendor samples write them: a template over type and block size, a proxy for dynamic
// shared memory, cooperative groups, and a single pass that synchronises the whole grid.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cstdio>
#include <limits>

namespace cg = cooperative_groups;

template <typename T>
void check(T result, char const* const func, const char* const file, int const line) {
  if (result) {
    fprintf(stderr, "%s:%d code=%d(%s) \"%s\"\n", file, line, static_cast<unsigned int>(result),
            cudaGetErrorName(result), func);
    exit(EXIT_FAILURE);
  }
}
#define checkCudaErrors(val) check((val), #val, __FILE__, __LINE__)

template <class T>
struct SharedMemory {
  __device__ inline operator T*() {
    extern __shared__ int __smem[];
    return (T*)__smem;
  }
};
template <>
struct SharedMemory<double> {
  __device__ inline operator double*() {
    extern __shared__ double __smem_d[];
    return (double*)__smem_d;
  }
};

template <class T>
struct Sum {
  static __host__ __device__ T identity() { return T(0); }
  __device__ T operator()(T a, T b) const { return a + b; }
};
template <class T>
struct Max {
  static constexpr T lowest = std::numeric_limits<T>::lowest();
  static __host__ __device__ T identity() { return lowest; }
  __device__ T operator()(T a, T b) const { return max(a, b); }
};

template <class T, unsigned int blockSize, bool nIsPow2, template <class> class Op>
__global__ void __launch_bounds__(blockSize, 2)
    reduce(const T* g_idata, T* g_odata, unsigned int n) {
  cg::thread_block cta = cg::this_thread_block();
  T* sdata = SharedMemory<T>();
  Op<T> op;
  unsigned int tid = cta.thread_rank();
  T mine = Op<T>::identity();
  for (unsigned int i = blockIdx.x * blockSize * 2 + tid; i < n; i += blockSize * 2 * gridDim.x) {
    mine = op(mine, g_idata[i]);
    if (nIsPow2 || i + blockSize < n) mine = op(mine, __ldg(&g_idata[i + blockSize]));
  }
  sdata[tid] = mine;
  cg::sync(cta);
  if ((blockSize >= 256) && (tid < 128)) sdata[tid] = mine = op(mine, sdata[tid + 128]);
  cg::sync(cta);
  if ((blockSize >= 128) && (tid < 64)) sdata[tid] = mine = op(mine, sdata[tid + 64]);
  cta.sync();
  cg::thread_block_tile<32> tile32 = cg::tiled_partition<32>(cta);
  if (tid < 32) {
    if (blockSize >= 64) mine = op(mine, sdata[tid + 32]);
    for (int offset = tile32.size() / 2; offset > 0; offset /= 2)
      mine = op(mine, tile32.shfl_down(mine, offset));
  }
  if (tid == 0) g_odata[cta.group_index().x] = mine;
}

__device__ int sumOfGroup(cg::thread_group g, int* workspace, int value) {
  int lane = g.thread_rank();
  for (int i = g.size() / 2; i > 0; i /= 2) {
    workspace[lane] = value;
    g.sync();
    if (lane < i) value += workspace[lane + i];
    g.sync();
  }
  return value;
}

__device__ int aggregatedIncrement(int* counter) {
  cg::coalesced_group active = cg::coalesced_threads();
  int first = 0;
  if (active.thread_rank() == 0) first = atomicAdd(counter, active.size());
  return active.shfl(first, 0) + active.thread_rank();
}

extern "C" __global__ void singlePass(const int* in, int* partial, int* out, unsigned int n) {
  extern __shared__ __align__(sizeof(int)) unsigned char raw[];
  int* workspace = reinterpret_cast<int*>(raw);
  auto block = cg::this_thread_block();
  cg::grid_group grid = cg::this_grid();
  int sum = 0;
  for (int i = grid.thread_rank(); i < n; i += grid.size()) {
    sum += in[i];
    if (in[i] > 90) atomicAdd(&out[2], aggregatedIncrement(&out[1]));
  }
  cg::thread_group tile16 = cg::tiled_partition(block, 16);
  sum = sumOfGroup(tile16, workspace + (block.thread_rank() - tile16.thread_rank()), sum);
  block.sync();
  sum = sumOfGroup(block, workspace, tile16.thread_rank() == 0 ? sum : 0);
  if (block.thread_rank() == 0) partial[blockIdx.x] = sum;
  cg::sync(grid);
  auto warp = cg::tiled_partition<32>(block);
  if (blockIdx.x == gridDim.x - 1 && warp.meta_group_rank() == 0) {
    sum = cg::reduce(warp, warp.thread_rank() < gridDim.x ? partial[warp.thread_rank()] : 0,
                     cg::plus<int>());
    if (warp.thread_rank() == 0) out[0] = sum;
  }
}

template <class T, template <class> class Op>
T run(const T* in, unsigned n, int threads) {
  T *partial, result;
  checkCudaErrors(cudaMalloc((void**)&partial, 5 * sizeof(T)));
  switch (threads) {
    case 256: reduce<T, 256, false, Op><<<4, 256, 256 * sizeof(T)>>>(in, partial, n); break;
    case 64: reduce<T, 64, false, Op><<<4, 64, 64 * sizeof(T)>>>(in, partial, n); break;
  }
  reduce<T, 32, false, Op><<<1, 32, 32 * sizeof(T)>>>(partial, partial + 4, 4);
  checkCudaErrors(cudaMemcpy(&result, partial + 4, sizeof(T), cudaMemcpyDefault));
  checkCudaErrors(cudaFree(partial));
  return result;
}

template <class T>
T* test(const char* type, unsigned n, int threads) {
  T* in;
  checkCudaErrors(cudaMallocManaged(&in, n * sizeof(T)));
  for (unsigned i = 0; i < n; i++) in[i] = T(int(i * 31 % 257) - 150);
  double sum = run<T, Sum>(in, n, threads), largest = run<T, Max>(in, n, threads);
  printf("%-9s sum %.1f, largest %.1f\n", type, sum, largest);
  return in;
}

int main() {
  unsigned n = 3001;
  int *in = test<int>("int", n, 256), *partial, *out, host[3], cooperative = 0, perSm = 0;
  test<float>("float", 777, 64);
  test<double>("double", 2048, 256);
  test<long long>("long long", 5, 64);

  cudaDeviceGetAttribute(&cooperative, cudaDevAttrCooperativeLaunch, 0);
  checkCudaErrors(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&perSm, singlePass, 128, 512));
  cudaFuncAttributes attributes;
  checkCudaErrors(cudaFuncGetAttributes(&attributes, reduce<int, 64, false, Sum>));
  printf("cooperative %d, fits %d, at most %d threads\n", cooperative, perSm > 0,
         attributes.maxThreadsPerBlock);
  cudaMalloc(&partial, 6 * sizeof(int));
  cudaMalloc(&out, sizeof host);
  cudaMemset(out, 0, sizeof host);
  void* kernelArgs[] = {(void*)&in, (void*)&partial, (void*)&out, (void*)&n};
  checkCudaErrors(
      cudaLaunchCooperativeKernel((void*)singlePass, dim3(6), dim3(128), kernelArgs, 512, NULL));
  checkCudaErrors(cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost));
  printf("single pass %d, %d large values, tickets add up to %d\n", host[0], host[1], host[2]);
}
