// Every end of small CUDA kernels, through Gpu::find_ends and LaunchConfig::order.
#include <fmt/ranges.h>

#include <set>

#include "support/kernels.h"

using namespace warpbox;
using namespace warpbox::testing;

namespace {

// Threads share `v[2]` and up, and leave their results in `v[0]` and `v[1]`.
Kernels small_kernels(R"(
#include <cassert>
#include <cstdio>
__device__ void put(int* p, int value = 1) { *(volatile int*)p = value; }
__device__ int get(int* p) { return *(volatile int*)p; }
#define FENCE __threadfence()
#define BLOCK_FENCE __threadfence_block()
#define SIDES(name, first, second)                              \
  __global__ void name(int* v) {                                \
    int *x = v + 4, *y = v + 8, &a = v[0], &b = v[1];           \
    if (blockIdx.x + threadIdx.x == 0) { first; } else { second; } \
  }
SIDES(message, put(x); put(y), a = get(y); b = get(x))
SIDES(message_fenced, put(x); FENCE; put(y), a = get(y); FENCE; b = get(x))
SIDES(message_block_fenced, put(x); BLOCK_FENCE; put(y), a = get(y); BLOCK_FENCE; b = get(x))
SIDES(message_cached, put(x); FENCE; put(y), a = get(y); if (a) b = *x)
SIDES(store_buffering, put(x); a = get(y), put(y); b = get(x))
SIDES(load_buffering, a = get(x); put(y), b = get(y); put(x))
SIDES(thin_air, a = get(x); put(y, a), b = get(y); put(x, b))
SIDES(one_address, put(x), a = get(x); b = get(x))
SIDES(plain_wait, put(x), while (*x == 0) {} a = 1)
SIDES(volatile_wait, put(x), while (get(x) == 0) {} a = 1)
SIDES(prints_data, *x = 65, printf("[%s]", (char*)x))
SIDES(prints_then_hangs, printf("a"); while (get(x) == 0) {}, printf("b"))
SIDES(asserts, put(x), assert(get(x) == 1))
SIDES(two_locks, while (atomicCAS(x, 0, 1)) {} while (atomicCAS(y, 0, 1)) {} a = 1; put(y, 0); put(x, 0),
                 while (atomicCAS(y, 0, 1)) {} while (atomicCAS(x, 0, 1)) {} b = 1; put(x, 0); put(y, 0))

__global__ void add_twice(int* v) { for (int i = 0; i < 2; ++i) put(v, get(v) + 1); }
__global__ void add_atomically(int* v) { atomicAdd(v, threadIdx.x); atomicMax(v + 1, blockIdx.x); }
__global__ void reduce(int* v) {
  __shared__ int part[64];
  part[threadIdx.x] = threadIdx.x;
  for (int half = 32; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) part[threadIdx.x] += part[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(v, part[0]);
}
__global__ void ragged_reduce(int* v) {
  __shared__ int part[16];
  if (threadIdx.x >= 16) return;
  part[threadIdx.x] = __shfl_xor_sync(0xffff, threadIdx.x, 1);
  for (int half = 8; half > 0; half /= 2) {
    __syncwarp(0xffff);
    if (threadIdx.x < half) part[threadIdx.x] += part[threadIdx.x + half];
  }
  if (threadIdx.x == 0) v[0] = part[0];
}
__global__ void reads_clock(int* v) { v[0] = clock(); }
__global__ void allocates(int* v) { free(malloc(4)); }
)");

struct Bench {
  Gpu gpu{Options{}};
  Buffer<int> v = zeros(gpu, "v", 12);
  DevicePointer address = v.address();

  LaunchEnds find(const std::string& kernel, const LaunchConfig& config,
                  const SearchOptions& options = {}) {
    return gpu.find_ends(small_kernels[kernel], config, arguments(), options);
  }
  LaunchResult play(const std::string& kernel, LaunchConfig config, std::string_view order) {
    config.order = order;
    return gpu.launch(small_kernels[kernel], config, arguments());
  }
  std::span<const std::byte> arguments() const { return std::as_bytes(std::span(&address, 1)); }
};

constexpr LaunchConfig kTwoBlocks{{2}, {1}}, kTwoLanes{{1}, {2}};

/// Replays each end. One that no interleaving gives has a star.
std::string ends_of(const std::string& kernel, const LaunchConfig& config = kTwoBlocks) {
  const LaunchEnds found = Bench().find(kernel, config);
  REQUIRE(found.gap == SearchGap::None);
  std::multiset<std::string> ends;
  for (const LaunchEnd& end : found.ends) {
    Bench bench;
    const LaunchStatus status = bench.play(kernel, config, end.order).status;
    std::string text = fmt::format("{}/{}", bench.v.read()[0], bench.v.read()[1]);
    if (status != LaunchStatus::Completed)
      text = status == LaunchStatus::Deadlock ? "hang" : "trap";
    ends.insert(text + (end.reordered ? "*" : ""));
  }
  return fmt::format("{}", fmt::join(ends, " "));
}

}  // namespace

TEST_CASE("accesses to two words pass each other, which no interleaving explains") {
  for (const LaunchConfig& config : {kTwoBlocks, kTwoLanes}) {
    CHECK(ends_of("message", config) == "0/0 0/1 1/0* 1/1");
    CHECK(ends_of("store_buffering", config) == "0/0* 0/1 1/0 1/1");
    CHECK(ends_of("load_buffering", config) == "0/0 0/1 1/0 1/1*");
  }
}

TEST_CASE("nothing passes a fence, a dependency or an access to the same word") {
  CHECK(ends_of("message_fenced") == "0/0 0/1 1/1");
  CHECK(ends_of("thin_air") == "0/0");
  CHECK(ends_of("one_address") == "0/0 0/1 1/1");
}

TEST_CASE("a block's fence, and its L1, are its own") {
  CHECK(ends_of("message_block_fenced", kTwoLanes) == "0/0 0/1 1/1");
  CHECK(ends_of("message_block_fenced", kTwoBlocks) == "0/0 0/1 1/0* 1/1");
  CHECK(ends_of("message_cached", kTwoLanes) == "0/0 1/1");
  CHECK(ends_of("message_cached", kTwoBlocks) == "0/0 1/0* 1/1");
}

TEST_CASE("a hang or a trap is an end, and a wait that must end is none") {
  CHECK(ends_of("volatile_wait") == "1/0");
  CHECK(ends_of("plain_wait") == "1/0 hang*");
  CHECK(ends_of("two_locks") == "1/1 hang");
  CHECK(ends_of("asserts") == "0/0 trap");
}

TEST_CASE("ends that differ only in what was printed are told apart") {
  const auto outputs = [](const std::string& kernel) {
    std::set<std::string> printed;
    for (const LaunchEnd& end : Bench().find(kernel, kTwoBlocks).ends) {
      printed.insert(Bench().play(kernel, kTwoBlocks, end.order).output);
    }
    return fmt::format("{}", fmt::join(printed, " "));
  };
  CHECK(outputs("prints_data") == "[A] []");
  CHECK(outputs("prints_then_hangs") == "ab ba");
}

TEST_CASE("an end's story leaves out idle polls, and accesses that conflict with none") {
  const LaunchEnds found = Bench().find("volatile_wait", kTwoBlocks);
  REQUIRE(found.ends.size() == 1);
  REQUIRE(found.ends[0].story.size() == 2);
  CHECK(found.ends[0].story[1].ends_with("reads 1 from v[4]"));
}

TEST_CASE("four threads that each add twice can leave anything from 2 to 8") {
  CHECK(ends_of("add_twice", {{4}, {1}}) == "2/0 3/0 4/0 5/0 6/0 7/0 8/0");
}

TEST_CASE("updates that commute, and accesses that barriers order, need no search") {
  CHECK(ends_of("add_atomically", {{20}, {100}}) == "99000/19");
  CHECK(ends_of("reduce", {{8}, {64}}) == "16128/0");
  CHECK(ends_of("ragged_reduce", {{1}, {32}}) == "120/0");
  CHECK(Bench().find("reduce", {{8}, {64}}).states < 10);
}

TEST_CASE("a search that may have missed ends says why, and leaves memory as it was") {
  Bench bench;
  CHECK(bench.find("add_twice", {{1}, {32}}, {.max_steps = 100'000}).gap == SearchGap::Steps);
  CHECK(bench.find("add_twice", {{4}, {1}}, {.max_ends = 3}).gap == SearchGap::Ends);
  CHECK(bench.find("add_twice", {{4096}, {256}}).gap == SearchGap::LaunchSize);
  CHECK(bench.find("reads_clock", kTwoLanes).gap == SearchGap::WhereOrWhen);
  CHECK(bench.find("allocates", kTwoLanes).gap == SearchGap::Heap);
  const SearchOptions impatient{.on_progress = [](std::uint64_t) { return false; }};
  CHECK(bench.find("add_twice", {{1}, {32}}, impatient).gap == SearchGap::Interrupted);
  CHECK(bench.v.read() == std::vector<int>(12));
}

TEST_CASE("an order's entries are told one by one, and then the launch finishes") {
  Bench bench;
  const auto story = bench.play("add_twice", {{2}, {32}}, "0,40,40,0").story;
  REQUIRE(story.size() == 4);
  CHECK(story[1].ends_with("reads 0 from v[0]"));
  CHECK(story[3].starts_with("thread 0, line"));
  CHECK(story[3].ends_with("writes 1 to v[0], over a 1 that it never saw"));
  CHECK(bench.v.read()[0] == 127);
}

TEST_CASE("an entry that cannot be played is skipped, and says why") {
  const auto last_step = [](const std::string& kernel, std::string_view order) {
    return Bench().play(kernel, kTwoBlocks, order).story.back();
  };
  CHECK(last_step("one_address", "0,0").ends_with("it has no access left"));
  CHECK(last_step("message_fenced", "0+1").ends_with("no access that may overtake so many"));
  CHECK(last_step("one_address", "0,1~1")
            .ends_with("only a plain load from global memory can be stale"));
}

TEST_CASE("an order that is none, or names a thread outside the grid, is refused") {
  for (const char* order : {"2", "0,,1", "-1", "0+", "0~1c", "stale,0", "99999999999"}) {
    INFO(std::string(order));
    CHECK_THROWS_AS(Bench().play("message", kTwoBlocks, order), UsageError);
  }
}
