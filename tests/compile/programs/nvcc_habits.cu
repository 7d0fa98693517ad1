// Things that course code does and nvcc lets pass.
#include <algorithm>
#include <memory>

#include "expect.h"

using namespace std;

// Older textbooks bring their own.
__device__ double atomicAdd(double* address, double value) {
  unsigned long long* word = (unsigned long long*)address;
  unsigned long long old = atomicAdd(word, 0), seen;
  do {
    seen = old;
    old = atomicCAS(word, seen, __double_as_longlong(value + __longlong_as_double(seen)));
  } while (old != seen);
  return __longlong_as_double(old);
}

__host__ __device__ void wait_if_on_device() {
#ifdef __CUDA_ARCH__
  __syncthreads();
#endif
}

__device__ __noinline__ int forgets_to_return(int* out) { *out = max(threadIdx.x, 1); }

__managed__ double total;

template <class Function>
__global__ void __launch_bounds__(64, 2) apply(Function function) {
  register int larger;
  const dim3 shape = blockDim;
  const auto thread = threadIdx;
  const float narrowed[] = {shape.x, thread.x};
  forgets_to_return(&larger);
  wait_if_on_device();
  atomicAdd(&total, function(narrowed[0]) + min(larger, 2));
}

int main() {
  char* name = "text";
  int count = strlen(name);
  float sized_at_run_time[count];
  sized_at_run_time[3] = max(rsqrtf(4), 0.25f);
  const float offset = sized_at_run_time[3];
  apply<<<1, count>>>([=] __device__(float x) { return x + offset; });
  cudaDeviceSynchronize();
  EXPECT(total == 4 * 4.5 + 6 && toupper(name[0]) == 'T' && INT_MAX > time(0) * 0);
  EXPECT(max<long>(1, 1L << 40) == 1L << 40 && *make_shared<int>(max(1, 2)) == 2);
  return finish();
}
