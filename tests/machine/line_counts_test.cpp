// Divergence and bank conflicts by line, on kernels whose counts can be worked out by hand.
#include "support/kernels.h"

using namespace warpbox;
using namespace warpbox::testing;

namespace {

Kernels counted_kernels(R"(
__global__ void sides(int* a, int* b, int below) {
  int t = threadIdx.x;
  if (t < below) {
    a[t] = 1;
  } else {
    atomicAdd(&b[t], 2);
  }
  __syncthreads();
  atomicMax(&a[t], 3);
}
__global__ void guard(int* v, int n) {
  if (threadIdx.x >= n) return;
  v[threadIdx.x] = 4;
}
__global__ void uneven(int* v) {
  int rounds = threadIdx.x % 4;
  do {
    atomicAdd(v, 5);
  } while (--rounds >= 0);
}
__global__ void choose(int* v, int a, int b) {
  int x = a;
  if (threadIdx.x % 2 == 0) x = b;
  v[threadIdx.x] = x;
}
__global__ void tile(int* v, int stride) {
  __shared__ int s[64 * 33];
  s[threadIdx.x * stride] = 6;
  __syncthreads();
  v[threadIdx.x] = s[0];
}
)");

LineCost cost_at(const LaunchStats& stats, const char* text) {
  const std::uint32_t number = counted_kernels.line(text);
  const auto found = std::ranges::find_if(
      stats.lines, [&](const LineCost& line) { return line.location.line == number; });
  return found != stats.lines.end() ? *found : LineCost{};
}

double lanes_at(const LaunchStats& stats, const char* text) {
  const LineCost line = cost_at(stats, text);
  REQUIRE(line.warp_instructions != 0);
  return static_cast<double>(line.thread_instructions) /
         static_cast<double>(line.warp_instructions);
}

LaunchStats run_sides(int below, bool count_lines = true) {
  Gpu gpu({.hot_spots = count_lines});
  return launch(gpu, counted_kernels["sides"], {1, 96}, zeros(gpu, "a", 96), zeros(gpu, "b", 96),
                below)
      .stats;
}

}  // namespace

TEST_CASE("a branch diverges only in the warp that its condition cuts through") {
  const LaunchStats cut = run_sides(40);
  CHECK(cost_at(cut, "t < below").branches == 3);
  CHECK(cost_at(cut, "t < below").divergent_branches == 1);
  CHECK(lanes_at(cut, "a[t] = 1") == (32 + 8) / 2.0);
  CHECK(lanes_at(cut, "&b[t], 2") == (24 + 32) / 2.0);
  CHECK(lanes_at(cut, "&a[t], 3") == 32);
  CHECK(cut.branches == 3);
  CHECK(cut.divergent_branches == 1);

  const LaunchStats whole = run_sides(64);
  CHECK(whole.branches == 3);
  CHECK(whole.divergent_branches == 0);
  CHECK(whole.thread_instructions == 32 * whole.warp_instructions);
}

TEST_CASE("counting lines changes no cycle, and divergent branches are counted without it") {
  const LaunchStats counted = run_sides(40), plain = run_sides(40, false);
  CHECK(plain.cycles == counted.cycles);
  CHECK(plain.divergent_branches == 1);
}

TEST_CASE("an early return is a branch, and the counts of all blocks add up") {
  Gpu gpu({.hot_spots = true});
  const LaunchStats stats =
      launch(gpu, counted_kernels["guard"], {50, 64}, zeros(gpu, "v", 8), 8).stats;
  CHECK(cost_at(stats, ">= n").branches == 100);
  CHECK(cost_at(stats, ">= n").divergent_branches == 50);
  CHECK(lanes_at(stats, ">= n") == 32);
  CHECK(lanes_at(stats, "] = 4") == 8);
}

TEST_CASE("a loop diverges each time that only some of its lanes leave") {
  Gpu gpu({.hot_spots = true});
  const LaunchStats stats = launch(gpu, counted_kernels["uneven"], {1, 32}, zeros(gpu, "v")).stats;
  CHECK(stats.branches == 4);
  CHECK(stats.divergent_branches == 3);
  CHECK(lanes_at(stats, "(v, 5)") == (32 + 24 + 16 + 8) / 4.0);
}

TEST_CASE("an `if` that became a select has no branch, and lanes that never were are not active") {
  Gpu gpu({.hot_spots = true});
  const LaunchStats stats =
      launch(gpu, counted_kernels["choose"], {1, 20}, zeros(gpu, "v", 20), 1, 2).stats;
  CHECK(stats.branches == 0);
  CHECK(stats.divergent_branches == 0);
  CHECK(stats.thread_instructions == 20 * stats.warp_instructions);
}

TEST_CASE("bank conflicts are booked at the line that has them") {
  for (const auto& [stride, extra] : {std::pair(1, 0U), {2, 1}, {32, 31}, {33, 0}}) {
    Gpu gpu({.hot_spots = true});
    const LaunchStats stats =
        launch(gpu, counted_kernels["tile"], {1, 64}, zeros(gpu, "v", 64), stride).stats;
    CHECK(cost_at(stats, "] = 6").shared_accesses == 2);
    CHECK(cost_at(stats, "] = 6").bank_conflicts == 2 * extra);
    CHECK(cost_at(stats, "= s[0]").shared_accesses == 2);
    CHECK(cost_at(stats, "= s[0]").bank_conflicts == 0);
    CHECK(stats.bank_conflicts == 2 * extra);
  }
}
