// What works here and may fail on a GPU.
#include "support/kernels.h"

using namespace warpbox;
using namespace warpbox::testing;

namespace {

Kernels hardware_kernels(R"(
#define GUARD(n) if (threadIdx.x >= n) return
__device__ bool outside(int i, int n) {
  if (i < 0) return true;
  return i >= n;
}
__device__ void wait_for_block() { __syncthreads(); }
__device__ void guarded_step(int* v, int n) {
  if (threadIdx.x >= n) return;
  __syncthreads();
}
struct Farewell {
  int* v;
  __device__ ~Farewell() { v[threadIdx.x] = 1; }
};

__global__ void returns(int* v, int n) {
  if (threadIdx.x >= n) return;
  for (int k = 0; k < n; ++k) __syncthreads();
}
__global__ void returns_by_macro(int* v, int n) { GUARD(n); __syncthreads(); }
__global__ void returns_by_function(int* v, int n) {
  if (outside(threadIdx.x, n)) return;
  __syncthreads();
}
__global__ void returns_from_function(int* v, int n) { if (blockIdx.x == 0) guarded_step(v, n); }
__global__ void returns_under_uniform_test(int* v, int n) {
  if (n > 3) {
    if (threadIdx.x >= n) return;
    __syncthreads();
  }
}
__global__ void returns_from_loop(int* v, int n) {
  for (int k = 0; k < n; ++k) {
    if (k > threadIdx.x) return;
    __syncthreads();
  }
}
__global__ void returns_in_else(int* v, int n) {
  if (threadIdx.x < n) __syncthreads(); else { v[threadIdx.x] = 2; return; }
}
__global__ void returns_past_destructor(int* v, int n) {
  Farewell farewell{v};
  if (threadIdx.x >= n) return;
  for (int k = 0; k < n; ++k) __syncthreads();
}
__global__ void returns_with_destructor(int* v, int n) {
  if (threadIdx.x >= n) { Farewell farewell{v}; return; }
  __syncthreads();
}
__global__ void returns_from_unrolled_loop(int* v, int n) {
  const bool done = threadIdx.x >= n;
  for (int k = 0; k < 4; ++k) {
    if (done) return;
    if (n > 2) __syncthreads();
  }
}
__global__ void returns_in_first_round(int* v, int n) {
  for (bool again = true; again; again = ++v[threadIdx.x] < 3) {
    if (threadIdx.x >= n) return;
    __syncthreads();
  }
}
__global__ void uniform_in_block(int* v, int n) { if (blockIdx.x == 1) __syncthreads(); }

__global__ void guarded(int* v, int n) { if (threadIdx.x < n) __syncthreads(); }
__global__ void guarded_by_both(int* v, int n) { if (threadIdx.x < n && n > 3) __syncthreads(); }
__global__ void guarded_by_either(int* v, int n) {
  if (threadIdx.x < n || threadIdx.x == 63) __syncthreads();
}
__global__ void guarded_by_variable(int* v, int n) {
  const bool active = threadIdx.x < n;
  if (active) __syncthreads();
}
__global__ void guarded_call(int* v, int n) {
  if (threadIdx.x >= n) v[threadIdx.x] = 1; else wait_for_block();
}
__global__ void guarded_between_returns(int* v, int n) {
  if (threadIdx.x >= 60) return;
  v[threadIdx.x] = 2;
  if (threadIdx.x < n) __syncthreads();
  v[threadIdx.x] = 1;
  return;
}
__global__ void guarded_in_unrolled_loop(int* v, int n) {
  for (int stride = 32; stride > 0; stride /= 2) {
    if (threadIdx.x < stride) {
      v[threadIdx.x] += v[threadIdx.x + stride];
      __syncthreads();
    }
  }
}
__global__ void fewer_rounds(int* v, int n) {
  for (int i = threadIdx.x; i < n + 64; i += 64) __syncthreads();
}
__global__ void breaks(int* v, int n) {
  for (int k = 0; k < n; ++k) {
    if (k > threadIdx.x) break;
    __syncthreads();
  }
}

__device__ int mix(int n) { return n == 0 ? 1 : mix(n - 1) * 3 ^ n; }
__device__ int sum_to(int n) { return n == 0 ? 0 : n + sum_to(n - 1); }
__global__ void recurse(int* v, int n) { *v = mix(n); }
__global__ void recurse_last(int* v, int n) { *v = sum_to(n); }
__global__ void print_what_works(int* v, int n) {
  printf("%hu %lu %lld %*d %lf %% just the size\n", n, 1UL, 2LL, 4, n, 0.5);
}
)");

std::string findings_of(const char* name, int n = 40, int threads = 64) {
  Gpu gpu({.check = true});
  launch(gpu, hardware_kernels[name], {1, threads}, zeros(gpu, "v", 64), n);
  return kinds(gpu);
}

}  // namespace

TEST_CASE("a return excuses a thread from its block's barriers") {
  for (const char* name :
       {"returns", "returns_by_macro", "returns_by_function", "returns_from_function",
        "returns_under_uniform_test", "returns_from_loop", "returns_in_else",
        "returns_past_destructor", "returns_with_destructor", "returns_from_unrolled_loop",
        "returns_in_first_round"}) {
    INFO(std::string(name));
    CHECK(findings_of(name).empty());
  }
}

TEST_CASE("a barrier that a whole block skips is no mistake") {
  Gpu gpu({.check = true});
  launch(gpu, hardware_kernels["uniform_in_block"], {3, 64}, zeros(gpu, "v"), 0);
  launch(gpu, hardware_kernels["guarded"], {3, 64}, zeros(gpu, "v"), 64);
  CHECK(kinds(gpu).empty());
}

TEST_CASE("a barrier that some threads go round is one warning") {
  for (const char* name :
       {"guarded", "guarded_by_both", "guarded_by_either", "guarded_by_variable", "guarded_call",
        "guarded_between_returns", "guarded_in_unrolled_loop", "fewer_rounds", "breaks"}) {
    INFO(std::string(name));
    CHECK(findings_of(name) == "warning barrier-divergence");
  }
}

// On an H200, `mix` fails from a depth of 64 on, and `sum_to` has become a loop.
TEST_CASE("recursion gets a warning about where a GPU's stack runs out") {
  CHECK(findings_of("recurse", 60, 1).empty());
  CHECK(findings_of("recurse", 70, 1) == "warning stack-overflow");
  CHECK(findings_of("recurse_last", 500, 1).empty());
}

TEST_CASE("the formats that a GPU knows get no warning") {
  CHECK(findings_of("print_what_works").empty());
}
