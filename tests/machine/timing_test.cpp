#include "support/kernels.h"

using namespace warpbox;
using namespace warpbox::testing;

namespace {

Kernels timing_kernels(R"(
__global__ void copy(const int* in, int* out, int stride) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i * stride];
}
__global__ void banks(int* out, int stride) {
  __shared__ int s[32 * 33];
  s[threadIdx.x * stride] = 1;
}
__global__ void sum(const int* in, int* out, int n) {
  int total = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) total += in[i];
  out[threadIdx.x] = total;
}
__global__ void count(int* v, int spread) { atomicAdd(&v[threadIdx.x % spread], 1); }
__global__ void arithmetic(float* out, float a) {
  float x = threadIdx.x;
  for (int i = 0; i < 200; ++i) {
#pragma unroll
    for (int k = 0; k < 16; ++k) x = x * a + 1;
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = x;
}
)");

}  // namespace

TEST_CASE("a strided load touches a sector per lane, and a coalesced one four per warp") {
  Gpu gpu;
  const auto in = zeros(gpu, "in", 256), out = zeros(gpu, "out", 32);
  CHECK(launch(gpu, timing_kernels["copy"], {1, 32}, in, out, 1).stats.sectors == 4 + 4);
  CHECK(launch(gpu, timing_kernels["copy"], {1, 32}, in, out, 8).stats.sectors == 32 + 4);
}

TEST_CASE("lanes on one bank take a pass each, unless they are on one word") {
  Gpu gpu;
  for (const auto& [stride, extra] : {std::pair(0, 0U), {1, 0}, {2, 1}, {32, 31}, {33, 0}}) {
    CHECK(launch(gpu, timing_kernels["banks"], {1, 32}, zeros(gpu, "out"), stride)
              .stats.bank_conflicts == extra);
  }
}

TEST_CASE("a warp's atomics take as many steps per sector as it has lanes on the busiest address") {
  Gpu gpu;
  for (const auto& [spread, steps] : {std::pair(1, 32U), {7, 5}, {32, 4}}) {
    CHECK(launch(gpu, timing_kernels["count"], {1, 32}, zeros(gpu, "v", 32), spread)
              .stats.atomic_steps == steps);
  }
}

TEST_CASE("a second pass over data that fits a cache hits it") {
  Gpu gpu;
  const auto in = zeros(gpu, "in", 1 << 14), out = zeros(gpu, "out", 256);
  const LaunchStats cold = launch(gpu, timing_kernels["sum"], {1, 256}, in, out, 1 << 14).stats;
  const LaunchStats warm = launch(gpu, timing_kernels["sum"], {1, 256}, in, out, 1 << 14).stats;
  CHECK(cold.l2_misses == (1 << 14) / 8);
  CHECK(warm.l2_misses == 0);
  CHECK(warm.cycles < cold.cycles);
}

TEST_CASE("more resident warps hide the latency of memory") {
  const auto cycles = [](int threads) {
    Gpu gpu;
    return launch(gpu, timing_kernels["sum"], {1, threads}, zeros(gpu, "in", 1 << 14),
                  zeros(gpu, "out", 256), 1 << 14)
        .stats.cycles;
  };
  CHECK(cycles(256) * 6 < cycles(32));
}

TEST_CASE("a full GPU comes close to its peak rate, and never passes it") {
  Gpu gpu({.gpu = "tiny"});
  const int blocks =
      2 *
      static_cast<int>(gpu.occupancy(timing_kernels["arithmetic"], Shape{1, 256}).blocks_per_sm);
  const LaunchStats stats = launch(gpu, timing_kernels["arithmetic"], {blocks, 256},
                                   zeros<float>(gpu, "out", blocks * 256), 0.5F)
                                .stats;
  const std::uint64_t at_peak = blocks * 256 * 200 * 16 / (2 * gpu.profile().cores_per_sm);
  CHECK(stats.cycles >= at_peak);
  CHECK(stats.cycles < at_peak * 3 / 2);
}

TEST_CASE("with room for four blocks' shared memory the fifth waits for one to finish") {
  Gpu gpu({.gpu = "tiny", .timeline = true});
  const auto in = zeros(gpu, "in", 4096);
  const LaunchStats stats =
      launch(gpu, timing_kernels["sum"], {9, 32, gpu.profile().shared_per_sm / 4}, in,
             zeros(gpu, "out", 32), 4096)
          .stats;
  CHECK(stats.occupancy.blocks_per_sm == 4);
  CHECK(stats.occupancy.limited_by == Limiter::Shared);
  std::uint64_t first_end = stats.cycles;
  for (const BlockSpan& span : stats.timeline.blocks) first_end = std::min(first_end, span.end);
  REQUIRE(stats.timeline.blocks.size() == 9);
  for (const BlockSpan& span : stats.timeline.blocks) {
    CHECK((span.start >= first_end) == (span.block == 8));
    if (span.block < 8) CHECK(span.sm == span.block % 2);
  }
}

TEST_CASE("the wait for atomics whose results nobody reads is billed to their line") {
  Gpu gpu({.hot_spots = true});
  const LaunchStats stats =
      launch(gpu, timing_kernels["count"], {64, 256}, zeros(gpu, "v"), 1).stats;
  CHECK(stats.lines.front().cycles > 100 * stats.cycles);
  CHECK(stats.stalls.memory > 100 * stats.cycles);
}
