#include "support/kernels.h"

using namespace warpbox;
using namespace warpbox::testing;

namespace {

Kernels divergence_kernels(R"(
__global__ void rejoin(unsigned* masks, int* sums) {
  int sum = 0;
  for (int i = 0; i < threadIdx.x * 9; ++i) {
    if (i % 3 == 0) continue;
    sum += i;
  }
  masks[threadIdx.x] = __activemask();
  sums[threadIdx.x] = sum;
}
__global__ void tail_returns(int* out, int n) {
  __shared__ int s[96];
  if (threadIdx.x >= n) return;
  s[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = s[n - 1 - threadIdx.x];
}
__global__ void lock_in_warp(int* lock, int* total) {
  while (atomicCAS(lock, 0, 1) != 0) {}
  __threadfence();
  *total += 1;
  __threadfence();
  atomicExch(lock, 0);
}
__global__ void two_call_sites(int* out) {
  int value = threadIdx.x;
  if (threadIdx.x % 2) value = __shfl_xor_sync(~0u, value * 10, 1);
  else value = __shfl_xor_sync(~0u, value + 100, 1) + 1;
  out[threadIdx.x] = value;
}
__global__ void halves(int* out) {
  unsigned mask = threadIdx.x < 16 ? 0xffffu : 0xffff0000u;
  out[threadIdx.x] = __popc(__ballot_sync(mask, threadIdx.x % 4 == 0 || threadIdx.x > 28));
}
__device__ __noinline__ long long fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
__device__ __noinline__ int depth(int n) { return n == 0 ? 0 : 1 + depth(n - 1) % 100000; }
__global__ void mixed_calls(int* out) {
  int t = threadIdx.x;
  out[t] = t % 2 ? (int)fib(t % 12) : depth(t * 3);
}
__global__ void endless_recursion(int* out) { *out = depth(-1); }
__global__ void count_even(int* out) {
  if (threadIdx.x >= 70) return;
  out[threadIdx.x] = __syncthreads_count(threadIdx.x % 2 == 0);
}
)");

}  // namespace

TEST_CASE("lanes that leave a loop at different times meet again after it") {
  Gpu gpu;
  const auto masks = zeros<unsigned>(gpu, "masks", 32);
  const auto sums = zeros(gpu, "sums", 32);
  launch(gpu, divergence_kernels["rejoin"], {1, 32}, masks, sums);
  CHECK(masks.read() == std::vector<unsigned>(32, ~0U));
  CHECK(sums.read()[1] == 1 + 2 + 4 + 5 + 7 + 8);
}

TEST_CASE("a barrier does not wait for threads that have returned") {
  for (const Schedule schedule : kSchedules) {
    Gpu gpu({.schedule = schedule, .check = true});
    const auto out = zeros(gpu, "out", 96);
    launch(gpu, divergence_kernels["tail_returns"], {1, 96}, out, 41);
    CHECK(out.read()[0] == 40);
    launch(gpu, divergence_kernels["count_even"], {1, 96}, out);
    CHECK(out.read()[69] == 35);
    CHECK(kinds(gpu).empty());
  }
}

TEST_CASE("a fenced spin lock fought over inside a warp finishes, and is clean") {
  for (const Schedule schedule : kSchedules) {
    Gpu gpu({.schedule = schedule, .check = true});
    const auto total = zeros(gpu, "total");
    launch(gpu, divergence_kernels["lock_in_warp"], {3, 64}, zeros(gpu, "lock"), total);
    CHECK(total.read()[0] == 192);
    CHECK(kinds(gpu).empty());
  }
}

TEST_CASE("lanes at different instructions meet in one shuffle") {
  Gpu gpu({.check = true});
  const auto out = zeros(gpu, "out", 32);
  launch(gpu, divergence_kernels["two_call_sites"], {1, 32}, out);
  CHECK(out.read()[2] == 31);
  CHECK(out.read()[3] == 102);
  CHECK(kinds(gpu).empty());
}

TEST_CASE("two halves of a warp vote apart in one instruction") {
  Gpu gpu({.check = true});
  const auto out = zeros(gpu, "out", 32);
  launch(gpu, divergence_kernels["halves"], {1, 32}, out);
  CHECK(out.read()[0] == 4);
  CHECK(out.read()[31] == 7);
  CHECK(kinds(gpu).empty());
}

TEST_CASE("lanes recurse to different depths in different functions") {
  Gpu gpu;
  const auto out = zeros(gpu, "out", 64);
  launch(gpu, divergence_kernels["mixed_calls"], {1, 64}, out);
  const std::vector<int> fib{0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89}, got = out.read();
  for (int t = 0; t < 64; ++t) CHECK(got[t] == (t % 2 != 0 ? fib[t % 12] : 3 * t));
}

TEST_CASE("recursion without an end overflows the stack, not the host") {
  Gpu gpu;
  CHECK(launch(gpu, divergence_kernels["endless_recursion"], {2, 64}, zeros(gpu, "out")).status ==
        LaunchStatus::StackOverflow);
  CHECK(kinds(gpu) == "error stack-overflow");
}
