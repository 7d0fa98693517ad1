// Warps whose lanes run in lock-step, as before sm_70.
#include "support/kernels.h"

using namespace warpbox;
using namespace warpbox::testing;

namespace {

// Each kernel leaves the number of threads in v[0].
Kernels lockstep_kernels(R"(
#define CRITICAL __threadfence(); v[0] += 1; __threadfence()
#define TURN atomicAdd(v + 1, 0)
__global__ void spin_lock(int* v) {
  while (atomicCAS(v + 1, 0, 1) != 0) {}  // spins
  CRITICAL;
  atomicExch(v + 1, 0);
}
__device__ __noinline__ void take(int* lock) { while (atomicExch(lock, 1) != 0) {} }
__global__ void called_lock(int* v) {
  take(v + 1);
  CRITICAL;
  atomicExch(v + 1, 0);
}
__global__ void tested_lock(int* v) {
  do {
    while (*(volatile int*)(v + 1) != 0) {}
  } while (atomicCAS(v + 1, 0, 1) != 0);
  CRITICAL;
  atomicExch(v + 1, 0);
}
__global__ void ticket_lock(int* v) {
  const int ticket = atomicAdd(v + 2, 1);
  while (TURN != ticket) {}
  CRITICAL;
  atomicAdd(v + 1, 1);
}
__global__ void signal_late(int* v) {
  if (threadIdx.x != 0) while (TURN == 0) {}
  if (threadIdx.x == 0) atomicExch(v + 1, 1);
  atomicAdd(v, 1);
}

// The same, as the help has them.
__global__ void lock_in_loop(int* v) {
  for (bool done = false; !done;) if (atomicCAS(v + 1, 0, 1) == 0) { CRITICAL; atomicExch(v + 1, 0); done = true; }
}
__global__ void ticket_in_loop(int* v) {
  const int ticket = atomicAdd(v + 2, 1);
  for (bool done = false; !done;) if (TURN == ticket) { CRITICAL; atomicAdd(v + 1, 1); done = true; }
}
__global__ void signal_first(int* v) {
  if (threadIdx.x == 0) atomicExch(v + 1, 1);
  __syncwarp();
  if (threadIdx.x != 0) while (TURN == 0) {}
  atomicAdd(v, 1);
}
__global__ void one_lane_locks(int* v) {
  if (threadIdx.x % 32 != 0) return;
  while (atomicCAS(v + 1, 0, 1) != 0) {}
  __threadfence(); v[0] += 32; __threadfence();
  atomicExch(v + 1, 0);
}
__global__ void retried_swap(int* v) {
  for (int old = 0, seen; (seen = atomicCAS(v, old, old + 1)) != old;) old = seen;
  atomicAdd(v + 1, 1);
}

__global__ void keeps_lock(int* v) {
  while (atomicCAS(v + 1, 0, 1) != 0) {}
  atomicAdd(v, 1);
}
)");

constexpr const char* kHangInLockstep[] = {"spin_lock", "called_lock", "tested_lock", "ticket_lock",
                                           "signal_late"};
constexpr const char* kEndInLockstep[] = {"lock_in_loop", "ticket_in_loop", "signal_first",
                                          "one_lane_locks", "retried_swap"};

int count_threads(Gpu& gpu, const std::string& kernel) {
  const auto v = zeros(gpu, "v", 3);
  launch(gpu, lockstep_kernels[kernel], {1, 64}, v);
  return v.read()[0];
}

}  // namespace

TEST_CASE("in lock-step, lanes that wait for their own warp deadlock, and are told why") {
  for (const std::string kernel : kHangInLockstep) {
    for (const Schedule schedule : kSchedules) {
      INFO(kernel, " under ", to_string(schedule));
      Gpu gpu({.schedule = schedule, .lockstep = true});
      CHECK(count_threads(gpu, kernel) < 64);
      CHECK(kinds(gpu) == "error deadlock");
      CHECK(says(only_finding(gpu), "in lock-step"));
    }
  }
}

TEST_CASE("a deadlock in lock-step shows the lanes that spin, and the holder behind them") {
  Gpu gpu({.lockstep = true});
  count_threads(gpu, "spin_lock");
  const Finding finding = only_finding(gpu);
  CHECK(says(finding, "the holder of a lock"));
  REQUIRE(finding.sites.size() == 2);
  CHECK(finding.sites[0].location.line == lockstep_kernels.line("// spins"));
  CHECK(finding.sites[1].label.starts_with("1 thread cannot go on"));
}

TEST_CASE("what the help suggests ends in lock-step") {
  for (const std::string kernel : kEndInLockstep) {
    for (const Schedule schedule : kSchedules) {
      INFO(kernel, " under ", to_string(schedule));
      Gpu gpu({.schedule = schedule, .check = true, .lockstep = true});
      CHECK(count_threads(gpu, kernel) == 64);
      CHECK(kinds(gpu) == "");
    }
  }
}

TEST_CASE("lock-step is not blamed for a deadlock that happens without it") {
  Gpu gpu({.lockstep = true});
  count_threads(gpu, "keeps_lock");
  CHECK(says(only_finding(gpu), "never released"));
  CHECK(!says(only_finding(gpu), "lock-step"));
}

TEST_CASE("a profile from before sm_70 has a note, and no finding, where its card would hang") {
  const auto notes = [](const std::string& kernel, const Options& options) {
    Gpu gpu(options);
    CHECK(count_threads(gpu, kernel) == 64);
    CHECK(kinds(gpu) == "");
    return gpu.report().notes.size();
  };
  for (const std::string kernel : kHangInLockstep) {
    INFO(kernel);
    CHECK(notes(kernel, {.check = true}) == 1);
    CHECK(notes(kernel, {.gpu = "h200", .check = true}) == 0);
    CHECK(notes(kernel, {}) == 0);
  }
  for (const std::string kernel : kEndInLockstep) {
    INFO(kernel);
    CHECK(notes(kernel, {.check = true}) == 0);
  }
}
