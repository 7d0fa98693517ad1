#include <cuda/atomic>

#include "expect.h"

struct Totals {
  cuda::atomic<int, cuda::thread_scope_device> lock;
  int guarded;
  cuda::std::atomic<double> real;
  cuda::atomic<short> small;
  cuda::atomic<bool> claimed;
  cuda::atomic<char*> cursor;
  float greatest;
  int winners, system_wide;
  long long least;
  unsigned long long bits;
};

__global__ void update(Totals* totals) {
  __shared__ cuda::atomic<unsigned, cuda::thread_scope_block> arrivals;
  __shared__ int down;
  if (threadIdx.x == 0) arrivals = 0, down = 0;
  __syncthreads();
  arrivals++;
  atomicSub_block(&down, 2);
  __syncthreads();
  EXPECT(arrivals == 32 && down == -64);

  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x == 0) {
    for (int free = 0; !totals->lock.compare_exchange_weak(free, 1, cuda::memory_order_acquire);) {
      free = 0;
    }
    totals->guarded++;
    totals->lock.store(0, cuda::memory_order_release);
  }
  totals->real.fetch_sub(0.25, cuda::memory_order_relaxed);
  totals->small.fetch_add(3, cuda::memory_order_relaxed);
  totals->cursor.fetch_add(2, cuda::memory_order_relaxed);
  if (!totals->claimed.exchange(true)) atomicAdd(&totals->winners, 1);
  cuda::atomic_ref<float>(totals->greatest).fetch_max(i - 0.5f, cuda::memory_order_relaxed);
  atomicAdd_system(&totals->system_wide, 1);
  atomicMin(&totals->least, -(1LL << 40) * i);
  atomicOr(&totals->bits, 1ull << i);
}

int main() {
  Totals* totals;
  cudaMallocManaged(&totals, sizeof(Totals));
  cudaMemset(totals, 0, sizeof(Totals));
  cudaDeviceSynchronize();
  char buffer[200];
  totals->cursor = buffer;
  totals->small += 8;
  update<<<2, 32>>>(totals);
  cudaDeviceSynchronize();
  EXPECT(totals->guarded == 2 && totals->real == -16 && totals->small == 200);
  EXPECT(totals->cursor == buffer + 128 && totals->winners == 1 && totals->greatest == 62.5f);
  EXPECT(totals->system_wide == 64 && totals->least == -(63LL << 40) && totals->bits == ~0ull);
  return finish();
}
