// Litmus tests: under the random schedule, what PTX allows shows, and what it forbids never does.
#include <map>

#include "machine/schedule/random.h"
#include "support/kernels.h"
#include "support/rig.h"

using namespace warpbox;
using namespace warpbox::testing;

namespace {

// Each test has two sides, played by two threads, and `x`, `y` and `z` are neighbours. The outcome
// in question has happened if both end with `a` set and `b` zero.
Kernels litmus_kernels(R"(
__device__ void put(int* p, int v = 1) { *(volatile int*)p = v; }
__device__ int get(int* p) { return *(volatile int*)p; }
__device__ void wait_for(int* p) { while (get(p) == 0) {} }
#define STORE(how, p) asm volatile("st." how ".u32 [%0], 1;" :: "l"(p) : "memory")
#define LOAD(how, p) ({ int v; asm volatile("ld." how ".u32 %0, [%1];" : "=r"(v) : "l"(p) : "memory"); v; })
#define FENCE __threadfence()
#define BLOCK_FENCE __threadfence_block()

enum Place { kBlocks, kWarps, kShared };
#define LITMUS(name, first, second)                                                  \
  __global__ void name(int* cells, int* said, int place) {                           \
    __shared__ int near[3];                                                          \
    if (threadIdx.x < 3) near[threadIdx.x] = 0;                                      \
    __syncthreads();                                                                 \
    const int test = place == kBlocks ? blockIdx.x / 2 : blockIdx.x;                 \
    const int side = place == kBlocks ? blockIdx.x % 2 : threadIdx.x / 32;           \
    int *x = place == kShared ? near : cells + 32 * test, *y = x + 1, *z = x + 2;    \
    int a = 1, b = 0;                                                                \
    if (threadIdx.x % 32 != 0) return;                                               \
    if (side == 0) { first; } else { second; }                                       \
    if (a != 0 && b == 0) atomicAdd(said + test, 1);                                 \
  }

LITMUS(hand_off_volatile, put(x); put(y), wait_for(y); b = get(x))
LITMUS(hand_off_atomic, atomicExch(x, 1); atomicExch(y, 1), wait_for(y); b = atomicAdd(x, 0))
LITMUS(hand_off_plain, *x = 1; put(y), wait_for(y); b = *x)
LITMUS(hand_off_used_atomic, b = atomicAdd(x, 1); put(y), wait_for(y); b = get(x))
LITMUS(hand_off_fence_elsewhere, FENCE; put(x); put(y); put(z), wait_for(y); FENCE; b = get(x))
LITMUS(hand_off_after_release, STORE("release.gpu", x); put(y), wait_for(y); b = get(x))
LITMUS(reader_unfenced, put(x); FENCE; put(y), a = get(y); b = get(x))
LITMUS(store_buffering, put(x); b = get(y), put(y); b = get(x))
LITMUS(store_buffering_acquire, put(x); b = LOAD("acquire.gpu", y), put(y); b = LOAD("acquire.gpu", x))
LITMUS(load_buffering, a = get(x); put(y), a = get(y); put(x))
LITMUS(load_buffering_atomic, a = atomicAdd(x, 0); atomicExch(y, 1), a = atomicAdd(y, 0); atomicExch(x, 1))
LITMUS(load_buffering_plain, a = *x; *y = 1, wait_for(y); put(x))

LITMUS(hand_off_block_fence, put(x); BLOCK_FENCE; put(y), wait_for(y); BLOCK_FENCE; b = get(x))
LITMUS(store_buffering_block_fence, put(x); BLOCK_FENCE; b = get(y), put(y); BLOCK_FENCE; b = get(x))

LITMUS(hand_off_fenced, b = *x; *x = 1; FENCE; put(y), *z = *x; wait_for(y); FENCE; b = *x)
LITMUS(hand_off_released, atomicAdd(x, 1); STORE("release.gpu", y), a = LOAD("acquire.gpu", y); b = *x)
LITMUS(store_buffering_fenced, put(x); FENCE; b = get(y), put(y); FENCE; b = get(x))
LITMUS(load_buffering_fenced, a = get(x); FENCE; put(y), a = get(y); FENCE; put(x))
LITMUS(load_buffering_released, a = *x; STORE("release.gpu", y), a = LOAD("acquire.gpu", y); *x = 1)
LITMUS(load_buffering_dependent, a = get(x); put(y, a + 1), a = get(y); if (a) put(x))
LITMUS(new_then_old, put(x), a = get(x); b = get(x))
LITMUS(new_then_cached, put(x), *z = *x; a = get(x); b = *x)
LITMUS(plain_new_then_old, put(x), a = *x; put(z); b = *x)
LITMUS(writes_swapped, put(x, 1); put(y); put(x, 2), a = get(x) == 2; b = get(x) != 1)
LITMUS(own_byte_missed, ((volatile char*)x)[1] = 1; put(y); b = *x, )

// One warp writes, and another of its block raises the flag for the next block.
#define RELAY(name, writer, both, signaller)                                         \
  __global__ void name(int* cells, int* said, int) {                                 \
    int *x = cells + 32 * (blockIdx.x / 2), *y = x + 1, *z = x + 2;                  \
    if (blockIdx.x % 2 == 0) {                                                       \
      if (threadIdx.x == 0) { put(x); writer; }                                      \
      both;                                                                          \
      if (threadIdx.x == 32) { signaller; }                                          \
    } else if (threadIdx.x == 0) {                                                   \
      wait_for(y);                                                                   \
      FENCE;                                                                         \
      if (get(x) == 0) said[blockIdx.x / 2] = 2;                                     \
    }                                                                                \
  }
RELAY(relay_barrier, , __syncthreads(), put(y))
RELAY(relay_barrier_fence, , __syncthreads(), FENCE; put(y))
RELAY(relay_barrier_release, , __syncthreads(), STORE("release.gpu", y))
RELAY(relay_exit_fence, put(z); return, __syncthreads(), FENCE; put(y))
RELAY(relay_block_fence, BLOCK_FENCE; put(z), , wait_for(z); FENCE; put(y))
RELAY(relay_block_release, STORE("release.cta", z), , wait_for(z); FENCE; put(y))

// All kinds of access, between all kinds of synchronisation.
__global__ void mixture(int* v) {
  __shared__ int near[64];
  int sum = 0;
  for (int round = 0; round < 4; ++round) {
    put(near + threadIdx.x, round);
    atomicAdd(v, 1);
    sum += atomicAdd(v + 1, 1) + get(v + 2);
    const int late = get(v + 3);
    atomicMax(v + 4, round);
    if (round == 0) __syncwarp();
    if (round == 1) BLOCK_FENCE;
    if (round == 2) FENCE;
    if (round == 3 && threadIdx.x >= 48) return;
    __syncthreads();
    sum += late;
  }
  put(v + 5, sum);
}

__global__ void wait_in_vain(int* v) {
  __shared__ int near;
  int a, b;
  do {
    atomicOr(v + 2, 0);
    put(&near);
    a = get(v), b = get(v + 1);
    if (threadIdx.x % 2) put(v + 3);
  } while (a + b == 0);
}

__global__ void mask_after_loop(int* v) {
  v[0] = __activemask();
  for (int i = 0; i < threadIdx.x % 5; ++i) atomicAdd(v + 3, 1);
  atomicAnd(v + 1, __activemask());
  __syncwarp();
  atomicAnd(v + 2, __activemask());
}
__global__ void uneven_then_long(int* v) {
  unsigned h = threadIdx.x;
  for (int i = 0; i < 200; ++i) {
    for (int k = 0; k < (h >> 8) % 4; ++k) h += v[k];
    for (int k = 0; k < 8; ++k) h = h * 2654435761u + k;
  }
  v[4 + threadIdx.x] = h;
}
)");

enum Place { kBlocks, kWarps, kShared };

/// In how many of 1,024 tries the test's outcome shows.
long times_seen(const std::string& test, Place place) {
  constexpr int kTests = 128;
  long seen = 0;
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    Gpu gpu({.seed = seed, .schedule = Schedule::Random, .jobs = 1});
    const auto said = zeros(gpu, "said", kTests);
    const int threads = place != kBlocks || test.starts_with("relay") ? 64 : 32;
    launch(gpu, litmus_kernels[test], {place == kBlocks ? 2 * kTests : kTests, threads},
           zeros(gpu, "cells", 32 * kTests), said, static_cast<int>(place));
    REQUIRE(kinds(gpu).empty());
    seen += std::ranges::count(said.read(), 2);
  }
  return seen;
}

/// Holds the machine to what events.h says of held accesses.
struct HeldEvents : machine::Observer {
  std::multimap<std::pair<std::uint64_t, unsigned>, machine::Access> held;  ///< By block and warp.
  unsigned served = 0, past_barriers = 0, broken = 0;

  machine::Interests interests() const override { return {.values = true}; }
  void access_held(const machine::Access& access) override {
    broken += !access.strong() || access.values != nullptr;
    held.emplace(std::pair(access.who.block, access.who.warp), access);
  }
  void access(const machine::Access& access) override {
    if (!access.was_held) return;
    const auto [first, end] = held.equal_range({access.who.block, access.who.warp});
    const auto same = std::find_if(first, end, [&](const auto& each) {
      return each.second.pc == access.pc && each.second.lanes == access.lanes;
    });
    REQUIRE(same != end);
    broken += access.values == nullptr;
    held.erase(same);
    ++served;
  }
  void fence(const machine::WarpId& who, machine::LaneMask, ptx::Scope scope) override {
    check_held(who, true, scope == ptx::Scope::Block);
  }
  void warp_sync(const machine::WarpId& who, machine::LaneMask) override {
    check_held(who, true, false);
  }
  void barrier(const machine::WarpId& who) override { check_held(who, false, true); }
  void block_finished(const machine::WarpId& who, std::uint64_t) override {
    check_held(who, false, false);
  }

  void check_held(const machine::WarpId& who, bool one_warp, bool writes_may_stay) {
    for (const auto& [owner, access] : held) {
      if (owner.first != who.block || (one_warp && owner.second != who.warp)) continue;
      const bool stays = writes_may_stay && access.writes() && access.instruction->dst_count == 0;
      ++(stays ? past_barriers : broken);
    }
  }
};

}  // namespace

TEST_CASE("accesses that nothing orders pass each other, between blocks and between warps") {
  for (const std::string test :
       {"hand_off_volatile", "hand_off_atomic", "hand_off_plain", "hand_off_used_atomic",
        "hand_off_fence_elsewhere", "hand_off_after_release", "reader_unfenced", "store_buffering",
        "store_buffering_acquire", "load_buffering", "load_buffering_atomic",
        "load_buffering_plain"}) {
    for (const Place place : {kBlocks, kWarps, kShared}) {
      INFO(test, " in place ", place);
      CHECK(times_seen(test, place) >= (test.starts_with("hand_off") ? 200 : 2));
    }
  }
}

TEST_CASE("a block's fence orders accesses for its block, and for no other") {
  for (const std::string test : {"hand_off_block_fence", "store_buffering_block_fence"}) {
    INFO(test);
    CHECK(times_seen(test, kBlocks) >= 50);
    CHECK(times_seen(test, kWarps) == 0);
    CHECK(times_seen(test, kShared) == 0);
  }
}

TEST_CASE("nothing passes a fence, a release, an acquire, a dependency or the same bytes") {
  for (const std::string test :
       {"hand_off_fenced", "hand_off_released", "store_buffering_fenced", "load_buffering_fenced",
        "load_buffering_released", "load_buffering_dependent", "new_then_old", "new_then_cached",
        "plain_new_then_old", "writes_swapped", "own_byte_missed"}) {
    for (const Place place : {kBlocks, kWarps, kShared}) {
      INFO(test, " in place ", place);
      CHECK(times_seen(test, place) == 0);
    }
  }
}

TEST_CASE("a barrier alone hands nothing to another block") {
  CHECK(times_seen("relay_barrier", kBlocks) >= 100);
}

TEST_CASE("a fence or a release also covers what barriers and block fences put before it") {
  for (const std::string test : {"relay_barrier_fence", "relay_barrier_release", "relay_exit_fence",
                                 "relay_block_fence", "relay_block_release"}) {
    INFO(test);
    CHECK(times_seen(test, kBlocks) == 0);
  }
}

TEST_CASE("observers hear of a held access where it is made, and again where it is served") {
  Rig rig(litmus_kernels["mixture"], {{40}, {64}}, Schedule::Random);
  HeldEvents events;
  rig.gpu.run(rig.program, rig.launch, {.observers = {&events}});
  CHECK(rig.values[0] == 40 * 64 * 4);
  CHECK(events.served > 400);
  CHECK(events.past_barriers > 100);
  CHECK(events.broken == 0);
  CHECK(events.held.empty());
}

TEST_CASE("held accesses do not depend on the number of host threads, or on being checked") {
  const auto run = [](unsigned jobs, bool check) {
    Gpu gpu({.schedule = Schedule::Random, .jobs = jobs, .check = check});
    const auto v = zeros(gpu, "v", 6);
    const std::uint64_t cycles = launch(gpu, litmus_kernels["mixture"], {60, 64}, v).stats.cycles;
    return std::pair(v.read(), cycles);
  };
  CHECK(run(1, false) == run(5, false));
  CHECK(run(1, false) == run(2, true));
}

TEST_CASE("a loop that always has something held is still seen to be stuck") {
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    Gpu gpu({.seed = seed, .schedule = Schedule::Random, .max_instructions = 20'000'000});
    CHECK(launch(gpu, litmus_kernels["wait_in_vain"], {8, 96}, zeros(gpu, "v", 4)).status ==
          LaunchStatus::Deadlock);
  }
}

TEST_CASE("lanes that have diverged need not meet again before a __syncwarp") {
  const auto times_apart = [](Options options) {
    int apart = 0;
    for (options.seed = 1; options.seed <= 40; ++options.seed) {
      Gpu gpu(options);
      const Buffer<int> v(gpu, "v", {0, -1, -1, 0});
      launch(gpu, litmus_kernels["mask_after_loop"], {1, 32}, v);
      const std::vector<int> masks = v.read();
      CHECK(masks[0] == -1);
      CHECK(masks[2] == -1);
      apart += masks[1] != -1;
    }
    return apart;
  };
  const int apart = times_apart({.schedule = Schedule::Random});
  CHECK(apart > 15);
  CHECK(apart < 40);
  CHECK(times_apart({.schedule = Schedule::Random, .lockstep = true}) == 0);
  CHECK(times_apart({.schedule = Schedule::Hardware}) == 0);
}

TEST_CASE("warps that part run at most twice as many instructions") {
  const auto instructions = [](Schedule schedule) {
    Gpu gpu({.schedule = schedule});
    return launch(gpu, litmus_kernels["uneven_then_long"], {20, 32}, zeros(gpu, "v", 36))
        .stats.warp_instructions;
  };
  CHECK(instructions(Schedule::Random) > instructions(Schedule::Hardware));
  CHECK(instructions(Schedule::Random) <= 2 * instructions(Schedule::Hardware));
}

TEST_CASE("a shuffled order has every block once") {
  for (const std::uint64_t count : {1, 2, 3, 64, 100, 257}) {
    std::vector<int> times(count);
    for (std::uint64_t index = 0; index < count; ++index) {
      ++times.at(machine::shuffled(index, count, count * 7));
    }
    CHECK(times == std::vector(count, 1));
  }
}
