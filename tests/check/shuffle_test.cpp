// Values shuffled from lanes that take no part, and what is done with __activemask().
#include "support/kernels.h"

using namespace warpbox;
using namespace warpbox::testing;

namespace {

Kernels absent_kernels(R"(
#include <cstdio>
// The first `n` lanes make the calls. Each kernel is right for 8 lanes, and wrong for 5.
#define RAGGED(name, ...)                             \
  __global__ void name(int* out, int n) {             \
    const int lane = threadIdx.x % 32;                \
    const unsigned mask = __ballot_sync(~0u, lane < n); \
    if (lane >= n) return;                            \
    int v = lane + 1;                                 \
    __VA_ARGS__;                                      \
  }
#define STEPS for (int d = 4; d > 0; d /= 2)
#define OTHER __shfl_down_sync(mask, v, d)
__device__ __noinline__ int add_up(unsigned mask, int v) { STEPS v += OTHER; return v; }

RAGGED(stored, STEPS v += OTHER; if (lane == 0) *out = v)
RAGGED(added, STEPS v += OTHER; if (lane == 0) atomicAdd(out, v))
RAGGED(printed, STEPS v += OTHER; if (lane == 0) printf("%.0s%d\n", "", v))
RAGGED(indexed, STEPS v += OTHER; if (lane == 0) out[v % 2] = 1)
RAGGED(tested, STEPS v += OTHER; if (v > 3) if (lane == 0) *out = 1)
RAGGED(chosen, STEPS { int o = OTHER; if (o < v) { v = o * o / 3; } } if (lane == 0) *out = v)
RAGGED(wide, double w = v; STEPS w += __shfl_down_sync(mask, w, d); if (lane == 0) *out = w)
RAGGED(called, v = add_up(mask, v); if (lane == 0) *out = v)
RAGGED(spread, STEPS v += OTHER; out[lane] = __shfl_sync(mask, v, 0))
RAGGED(voted, STEPS v += OTHER; out[lane] = __ballot_sync(mask, lane == 0 && v > 3))
RAGGED(stacked, int a[4] = {}; STEPS v += OTHER; a[n % 4] = v; if (lane == 0) *out = a[*out + n % 4])
RAGGED(shared, __shared__ int s[32]; STEPS v += OTHER; s[lane] = v; __syncwarp(mask); out[lane] = s[0])
RAGGED(flagged, int any = 0; STEPS v += OTHER; if (v > 3) { any = out[1] + 7; } if (lane == 0) *out = any)
RAGGED(looped, int bits = 0; STEPS v += OTHER; while (v > 0) { v /= 2; ++bits; } if (lane == 0) *out = bits)
RAGGED(left, STEPS v += OTHER; if (v < 3) return; if (lane == 0) *out = 1)
RAGGED(divided, STEPS v = v * 100 / (OTHER | 0) + 1; if (lane == 0) *out = v)

// These are right for any number.
RAGGED(guarded, STEPS { int o = OTHER; if (lane + d < n) v += o; } out[lane] = v)
RAGGED(selected, STEPS { int o = OTHER; v += lane + d < n ? o : 0; } out[lane] = v)
RAGGED(scaled, STEPS v += OTHER * (lane + d < n); out[lane] = v)
RAGGED(both_tests, STEPS { int o = OTHER; if (o > v && lane + d < n) v = o; } out[lane] = v)
RAGGED(best_pair, int at = lane; STEPS { int o = OTHER, i = __shfl_down_sync(mask, at, d); if ((o > v || (o == v && i < at)) && lane + d < n) v = o, at = i; } out[lane] = at)
RAGGED(overwritten, STEPS v += OTHER; if (*out == 0) v = 0; out[lane + 1] = v)
RAGGED(scanned, for (int d = 1; d < 32; d *= 2) { int o = __shfl_up_sync(mask, v, d); if (lane >= d) v += o; } out[lane] = v)
RAGGED(shared_again, __shared__ int s[32]; STEPS v += OTHER; s[lane] = v; __syncwarp(mask); s[lane] = 1; __syncwarp(mask); out[lane] = s[0])

__global__ void two_levels(int* out, int n) {
  __shared__ int sums[2];
  int v = 1;
  if (threadIdx.x < n) {
    for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(~0u, v, d);  // the shuffle
    if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = v;
  } else {
    return;
  }
  __syncthreads();
  if (threadIdx.x == 0) *out = sums[0] + sums[1];  // the use
}
)");

Kernels active_kernels(R"(
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;
// The lanes go different ways, and all get to the rest.
#define UNEVEN(name, ...)                                       \
  __global__ void name(int* out) {                              \
    const int lane = threadIdx.x % 32;                          \
    for (int i = 0; i < lane % 5; ++i) atomicAdd(out + 1, 1);   \
    int v = 1;                                                  \
    __VA_ARGS__;                                                \
  }
#define SUM(mask) for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(mask, v, d); if (lane == 0) atomicAdd(out, v)
#define LEADS(mask) (lane == __ffs(mask) - 1)

UNEVEN(sum, unsigned m = __activemask(); SUM(m))
UNEVEN(sum_in_place, SUM(__activemask()))
UNEVEN(broadcast, atomicAdd(out, __shfl_sync(__activemask(), v, 0)))
UNEVEN(count_votes, v = __popc(__ballot_sync(__activemask(), true)); if (lane == 0) atomicAdd(out, v))
UNEVEN(count_lanes, v = __popc(__activemask()); if (lane == 0) atomicAdd(out, v))

UNEVEN(named, SUM(~0u))
UNEVEN(leader_counts, unsigned m = __activemask(); if (LEADS(m)) atomicAdd(out, __popc(m)))
UNEVEN(leader_votes, unsigned m = __ballot_sync(__activemask(), true); if (LEADS(m)) atomicAdd(out, __popc(m)))
UNEVEN(tickets, unsigned m = __activemask();
       if (LEADS(m)) v = atomicAdd(out, __popc(m));
       out[2 + __shfl_sync(m, v, __ffs(m) - 1) + __popc(m & ((1u << lane) - 1))] = 1)
UNEVEN(peers, unsigned m = __match_any_sync(__activemask(), lane % 3); if (LEADS(m)) atomicAdd(out, __popc(m)))
UNEVEN(fast_path, unsigned m = __activemask(); if (m == ~0u) { SUM(m); } else atomicAdd(out, v))
UNEVEN(each_member, unsigned m = __activemask(); int total = 0;
       for (int i = 0; i < 32; ++i) { int o = __shfl_sync(m, v, i); if (m >> i & 1) total += o; }
       if (LEADS(m)) atomicAdd(out, total))
UNEVEN(group_tickets, auto g = cg::coalesced_threads();
       if (g.thread_rank() == 0) v = atomicAdd(out, g.size());
       out[2 + g.shfl(v, 0) + g.thread_rank()] = 1)
UNEVEN(group_sum, auto g = cg::coalesced_threads(); v = cg::reduce(g, v, cg::plus<int>());
       if (g.thread_rank() == 0) atomicAdd(out, v))
UNEVEN(group_steps, auto g = cg::coalesced_threads();
       for (int d = 1; d < 32; d *= 2) { int o = g.shfl_down(v, d); if (g.thread_rank() + d < g.size()) v += o; }
       if (g.thread_rank() == 0) atomicAdd(out, v))
UNEVEN(group_votes, auto g = cg::coalesced_threads(); v = __popc(g.ballot(true));
       if (g.thread_rank() == 0) atomicAdd(out, v))
__global__ void never_parted(int* out) {
  const int lane = threadIdx.x;
  int v = 1;
  SUM(__activemask());
}

__global__ void group_barriers(int* out, int mixed) {
  __shared__ int value;
  const cg::thread_block block = cg::this_thread_block();
  if (threadIdx.x < 40) {
    if (threadIdx.x == 0) value = 5;
    block.sync();
  } else {
    if (mixed) __syncthreads(); else cg::sync(block);
    if (threadIdx.x == 63) *out = value;
  }
}
)");

std::string kinds_for_lanes(const std::string& kernel, int lanes) {
  Gpu gpu({.check = true});
  launch(gpu, absent_kernels[kernel], {1, 32}, zeros(gpu, "out", 40), lanes);
  return kinds(gpu);
}

}  // namespace

TEST_CASE("a value from outside the mask is reported only in the lanes whose results are used") {
  for (const std::string kernel :
       {"stored", "added", "printed", "indexed", "tested", "chosen", "wide", "called", "spread",
        "voted", "stacked", "shared", "flagged", "looped", "left", "divided"}) {
    INFO(kernel);
    CHECK(kinds_for_lanes(kernel, 8) == "");
    CHECK(kinds_for_lanes(kernel, 5) == "warning warp-mask");
  }
}

TEST_CASE("a value from outside the mask that is thrown away is no finding") {
  for (const std::string kernel : {"guarded", "selected", "scaled", "both_tests", "best_pair",
                                   "overwritten", "scanned", "shared_again"}) {
    INFO(kernel);
    CHECK(kinds_for_lanes(kernel, 5) == "");
  }
}

TEST_CASE("the finding names the shuffle, the use, and why the lane took no part") {
  for (const auto& [threads, why] : {std::pair(64, "has returned"), {40, "does not exist"}}) {
    Gpu gpu({.check = true});
    launch(gpu, absent_kernels["two_levels"], {1, threads}, zeros(gpu, "out"), 40);
    const Finding finding = only_finding(gpu);
    CHECK(says(finding, why));
    CHECK(finding.sites[0].location.line == absent_kernels.line("// the shuffle"));
    CHECK(finding.sites[0].thread->thread.x == 32);
    CHECK(finding.sites[1].location.line == absent_kernels.line("// the use"));
    CHECK(finding.sites[1].thread->thread.x == 0);
  }
}

TEST_CASE("following undefined values changes no result and no cycle") {
  const auto run = [](bool check) {
    Gpu gpu({.check = check});
    const auto out = zeros(gpu, "out", 40);
    const auto cycles = launch(gpu, absent_kernels["shared"], {1, 32}, out, 5).stats.cycles;
    return std::pair(out.read(), cycles);
  };
  CHECK(run(true) == run(false));
}

TEST_CASE("__activemask() taken for the whole warp is reported, though the lanes met again") {
  for (const std::string kernel :
       {"sum", "sum_in_place", "broadcast", "count_votes", "count_lanes"}) {
    INFO(kernel);
    Gpu gpu({.check = true});
    const auto out = zeros(gpu, "out", 2);
    launch(gpu, active_kernels[kernel], {1, 32}, out);
    CHECK(out.read()[0] == 32);
    CHECK(says(only_finding(gpu), "`__activemask()` is taken for every lane"));

    int wrong = 0;
    for (std::uint64_t seed = 1; seed <= 10; ++seed) {
      Gpu random({.seed = seed, .schedule = Schedule::Random});
      const auto sum = zeros(random, "out", 2);
      launch(random, active_kernels[kernel], {1, 32}, sum);
      wrong += sum.read()[0] != 32;
    }
    CHECK(wrong > 0);
  }
}

TEST_CASE("code that works with any __activemask() gets the right result and no finding") {
  for (const std::string kernel :
       {"named", "leader_counts", "leader_votes", "tickets", "peers", "fast_path", "each_member",
        "group_tickets", "group_sum", "group_steps", "group_votes", "never_parted"}) {
    for (std::uint64_t seed = 0; seed <= 6; ++seed) {
      INFO(kernel, " with seed ", seed);
      Gpu gpu({.seed = seed,
               .schedule = seed == 0 ? Schedule::Hardware : Schedule::Random,
               .check = true});
      const auto out = zeros(gpu, "out", 34);
      launch(gpu, active_kernels[kernel], {1, 32}, out);
      CHECK(out.read()[0] == 32);
      CHECK(kinds(gpu) == "");
    }
  }
}

TEST_CASE("a group's barrier may be met at two places, but not by a __syncthreads") {
  for (const int mixed : {0, 1}) {
    Gpu gpu({.check = true});
    const auto out = zeros(gpu, "out");
    launch(gpu, active_kernels["group_barriers"], {1, 64}, out, mixed);
    CHECK(out.read()[0] == 5);
    CHECK(kinds(gpu) == (mixed == 1 ? "error barrier-divergence" : ""));
  }
}
