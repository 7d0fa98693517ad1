#include "support/kernels.h"

using namespace warpbox;
using namespace warpbox::testing;

namespace {

Kernels fence_kernels(R"(
enum { kWriter = 1, kReader = 2, kBlockOnly = 4, kReadFirst = 8 };
__global__ void hand_over(int* data, int* flag, int* seen, int how) {
  if (blockIdx.x == 0) {
    __nanosleep(2000);
    data[0] = 42;
    if (how & kWriter) __threadfence();
    if (how & kBlockOnly) __threadfence_block();
    atomicExch(flag, 1);
  } else {
    int neighbour = how & kReadFirst ? data[1] : 0;
    while (atomicAdd(flag, 0) == neighbour) {}
    if (how & kReader) __threadfence();
    *seen = data[0];
  }
}

__global__ void last_block(int* partials, unsigned* count, int* total, int second_fence) {
  __shared__ bool last;
  if (threadIdx.x == 0) {
    partials[blockIdx.x] = blockIdx.x;
    __threadfence();
    last = atomicInc(count, gridDim.x) == gridDim.x - 1;
    if (second_fence) __threadfence();
  }
  __syncthreads();
  if (!last) return;
  for (int b = threadIdx.x; b < gridDim.x; b += blockDim.x) atomicAdd(total, partials[b]);
  if (threadIdx.x == 0) *count = 0;
}

// All fence, one signals; one waits, all fence.
__global__ void fences_around_barriers(int* data, int* arrived, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] = i;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) {
    atomicAdd(arrived, 1);
    while (*(volatile int*)arrived < gridDim.x) {}
  }
  __syncthreads();
  __threadfence();
  out[i] = data[gridDim.x * blockDim.x - 1 - i];
}

__global__ void reset_counter(int* count) {
  if (atomicAdd(count, 1) == gridDim.x * blockDim.x - 1) *count = 0;
}

__global__ void ticket_lock(int* next, volatile int* serving, int* total) {
  int ticket = atomicAdd(next, 1);
  while (*serving != ticket) {}
  __threadfence();
  *total += 1;
  __threadfence();
  *serving = *serving + 1;
}

template <class Word>
__device__ void peterson(Word* wants, Word* turn, int* total) {
  int me = blockIdx.x, other = 1 - me;
  for (int round = 0; round < 5; ++round) {
    wants[me] = 1;
    if (!__is_same(Word, int)) __threadfence();
    *turn = other;
    if (!__is_same(Word, int)) __threadfence();
    while (wants[other] && *turn == other) {}
    if (!__is_same(Word, int)) __threadfence();
    *total += 1;
    if (!__is_same(Word, int)) __threadfence();
    wants[me] = 0;
  }
}
__global__ void peterson_plain(int* wants, int* turn, int* total) { peterson(wants, turn, total); }
__global__ void peterson_fenced(volatile int* wants, volatile int* turn, int* total) { peterson(wants, turn, total); }

__global__ void shared_lock(int* out) {
  __shared__ int lock, total;
  if (threadIdx.x == 0) lock = total = 0;
  __syncthreads();
  while (atomicCAS_block(&lock, 0, 1) != 0) {}
  __threadfence_block();
  total += 1;
  __threadfence_block();
  atomicExch_block(&lock, 0);
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = total;
}
)");

constexpr int kWriter = 1, kReader = 2, kBlockOnly = 4, kReadFirst = 8;

int hand_over(Gpu& gpu, int how) {
  const auto seen = zeros(gpu, "seen");
  launch(gpu, fence_kernels["hand_over"], {2, 1}, zeros(gpu, "data", 2), zeros(gpu, "flag"), seen,
         how);
  return seen.read()[0];
}

}  // namespace

TEST_CASE("a flag handed between blocks with both fences is not a race") {
  for (const Schedule schedule : kSchedules) {
    Gpu gpu({.schedule = schedule, .check = true});
    CHECK(hand_over(gpu, kWriter | kReader | kReadFirst) == 42);
    CHECK(kinds(gpu).empty());
  }
}

TEST_CASE("a flag handed between blocks without the writer's fence is a race") {
  Gpu gpu({.check = true});
  hand_over(gpu, kReader);
  CHECK(kinds(gpu) == "error race");
}

TEST_CASE("a fence of block scope does not reach another block") {
  Gpu gpu({.check = true});
  hand_over(gpu, kBlockOnly | kReader);
  CHECK(says(only_finding(gpu), "one block only"));
}

TEST_CASE("a missing reader's fence is a warning, and an error once the read is stale") {
  Gpu gpu({.check = true});
  CHECK(hand_over(gpu, kWriter) == 42);
  CHECK(kinds(gpu) == "warning race");
  CHECK(hand_over(gpu, kWriter | kReadFirst) == 0);
  CHECK(kinds(gpu) == "error race");
  CHECK(only_finding(gpu).story.back().stale);
}

TEST_CASE("a last-block reduction is clean with both fences, and warned of the missing one") {
  for (const Schedule schedule : kSchedules) {
    Gpu gpu({.schedule = schedule, .check = true});
    for (const int second_fence : {1, 0}) {
      const auto total = zeros(gpu, "total");
      launch(gpu, fence_kernels["last_block"], {700, 64}, zeros(gpu, "partials", 700),
             zeros<unsigned>(gpu, "count"), total, second_fence);
      CHECK(total.read()[0] == 699 * 700 / 2);
      CHECK(kinds(gpu) == (second_fence != 0 ? "" : "warning race"));
    }
    CHECK(says(only_finding(gpu), "missing `__threadfence()`"));
  }
}

TEST_CASE("a barrier may stand between the fences and the flag") {
  for (const Schedule schedule : kSchedules) {
    Gpu gpu({.schedule = schedule, .check = true});
    const auto out = zeros(gpu, "out", 640);
    launch(gpu, fence_kernels["fences_around_barriers"], {10, 64}, zeros(gpu, "data", 640),
           zeros(gpu, "arrived"), out);
    CHECK(out.read()[0] == 639);
    CHECK(kinds(gpu).empty());
  }
}

TEST_CASE("the thread that draws the last ticket may reset the counter with a plain store") {
  Gpu gpu({.check = true});
  launch(gpu, fence_kernels["reset_counter"], {30, 64}, zeros(gpu, "count"));
  CHECK(kinds(gpu).empty());
}

TEST_CASE("correct locks are clean: tickets, Peterson's with fences, and one in shared memory") {
  for (const Schedule schedule : kSchedules) {
    Gpu gpu({.schedule = schedule, .check = true});
    const auto total = zeros(gpu, "total", 2);
    launch(gpu, fence_kernels["ticket_lock"], {3, 40}, zeros(gpu, "next"), zeros(gpu, "serving"),
           total);
    launch(gpu, fence_kernels["peterson_fenced"], {2, 1}, zeros(gpu, "wants", 2),
           zeros(gpu, "turn"), total);
    CHECK(total.read()[0] == 130);
    launch(gpu, fence_kernels["shared_lock"], {2, 96}, total);
    CHECK(total.read() == std::vector{96, 96});
    CHECK(kinds(gpu) == "");
  }
}

TEST_CASE("Peterson's lock on plain variables races on its flags, and does not hang") {
  Gpu gpu({.check = true});
  const LaunchResult result =
      launch(gpu, fence_kernels["peterson_plain"], {2, 1}, zeros(gpu, "wants", 2),
             zeros(gpu, "turn"), zeros(gpu, "total"));
  // Each thread polls its own SM's copy of the other's flag, so the run ends in a diagnosis.
  CHECK(result.status == LaunchStatus::Deadlock);
  CHECK(says(gpu.findings().back(), "stale value"));
  std::string found;
  for (const Finding& finding : gpu.findings())
    found += finding.kind + " " + finding.variable + ";";
  // Each of the two races at two pairs of lines.
  CHECK(found == "race turn;race wants;race turn;race wants;deadlock ;");
}
