// Who touches what, on real launches.
#include <doctest/doctest.h>
#include <warpbox/buffer.h>
#include <warpbox/compile.h>
#include <warpbox/touches.h>

#include <algorithm>
#include <set>

namespace warpbox {
namespace {

const Module& touching_kernels() {
  static const Module module = compile_source(R"(#define T threadIdx.x
  #define I (blockIdx.x * blockDim.x + threadIdx.x)
  __global__ void copy(const int* in, int* out, int* spare) { out[I] = in[I]; }
  __global__ void gap_and_clash(int* out) { out[I == 900001 ? 700000 : I] = 1; }
  __global__ void scatter(const int* to, int* out) { out[to[I]] = 1; }
  __global__ void transpose(const int* in, int* out) {
    int x = I, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 37 && y < 21) for (int k = 0; k < 2; ++k) out[k * 777 + x * 21 + y] = in[y * 37 + x];
  }
  __global__ void orders(int* v) {
    if (I == 0) v[0] = v[1] = v[2] = v[3] = v[4] = v[5] = 0;
    if (I == 0) v[0] = 1;
    if (I == 1) atomicAdd(&v[4], 1);
    __syncwarp();
    if (I == 1) v[2] = 1;
    if (I == 32) v[5] = 1;
    __syncthreads();
    if (I == 33) v[1] = 1;
    if (I < 64) atomicAdd(&v[3], 1);
    atomicAdd(&v[6], 1);
    atomicAdd(&v[7], 1);
    __syncthreads();
    if (I == 127) v[7] = 0;
  }
  __global__ void locked(int* v) {
    while (atomicCAS(&v[0], 0, 1) != 0) {}
    __threadfence();
    v[1] += 1;
    __threadfence();
    atomicExch(&v[0], 0);
  }
  struct Particle { float x, y, z; };
  __global__ void types(char* c, short* s, double* d, float4* f, Particle* p, int* v, int* b) {
    c[T] = 1; s[T] = 1; d[T] = 1; f[T] = make_float4(1, 2, 3, 4);
    p[T].x = 1;
    if (T < 16) p[T + 1].y = p[T + 1].z = 1;
    ((int4*)v)[T] = make_int4(1, 2, 3, 4);
    ((char*)b)[T] = 1;
  }
  __global__ void tiles(int* out) {
    __shared__ int tile[4][9];
    extern __shared__ double rest[];
    if (blockIdx.x != 0) rest[T] = 1;
    tile[T / 8][blockIdx.x == 5 && T == 3 ? 2 : T % 8] = 1;
    __syncthreads();
    out[I] = tile[0][3];
  }
  __global__ void rows(int* out) { if (T != 11) out[T / 10 * 16 + T % 10] = 1; }
  __global__ void hang(int* v) { v[1 + T] = 1; while (*(volatile int*)v == 0) {} })");
  return module;
}

struct TouchRig {
  explicit TouchRig(Schedule schedule = Schedule::Hardware)
      : gpu({.gpu = "tiny", .schedule = schedule, .touches = true}) {}

  DevicePointer zeros(std::size_t bytes, const AllocationLabel& label = {}) {
    const DevicePointer address = gpu.allocate(bytes, label);
    gpu.fill(address, 0, bytes);
    return address;
  }
  std::shared_ptr<const Touches> launch(const std::string& kernel, const LaunchConfig& config,
                                        const std::vector<DevicePointer>& arguments) {
    return gpu
        .launch(touching_kernels().kernel(kernel), config, std::as_bytes(std::span(arguments)))
        .stats.touches;
  }

  Gpu gpu;
};

std::uint64_t count_of(const ArrayTouches& array, Written written) {
  return array.counts[static_cast<std::size_t>(written)];
}

std::vector<Written> each_element(const ArrayPicture& picture) {
  std::vector<Written> all;
  for (const ElementRun& run : picture.runs) all.insert(all.end(), run.count, run.written);
  return all;
}

/// Threads and offsets.
using Pairs = std::set<std::pair<std::uint64_t, std::uint64_t>>;

void unfold(std::span<const TouchPattern::Step> steps, std::uint64_t thread, std::uint64_t offset,
            Pairs& pairs) {
  if (steps.empty()) {
    pairs.emplace(thread, offset);
    return;
  }
  for (std::int64_t i = 0; i < steps[0].count; ++i) {
    unfold(steps.subspan(1), thread + i * steps[0].threads, offset + i * steps[0].bytes, pairs);
  }
}

Pairs unfolded(const ArrayTouches& array) {
  Pairs pairs;
  for (const TouchPattern& each : array.patterns)
    unfold(each.steps, each.thread, each.offset, pairs);
  return pairs;
}

}  // namespace

TEST_CASE("the patterns stand for exactly the accesses that a watch sees, on every schedule") {
  for (const Schedule schedule : {Schedule::Hardware, Schedule::Random, Schedule::Serial}) {
    for (const Dim3 block : {Dim3{4, 2}, Dim3{16, 16}, Dim3{5, 7}, Dim3{32, 1}}) {
      TouchRig rig(schedule);
      const Dim3 grid{36 / block.x + 1, 20 / block.y + 1};
      const std::vector arrays = {rig.zeros(777 * sizeof(int)), rig.zeros(1554 * sizeof(int))};
      Pairs seen[2];
      for (const int i : {0, 1}) {
        rig.gpu.watch(arrays[i], {.callback = [&, i](const WatchedAccess& access) {
                        const ThreadId& id = access.thread;
                        seen[i].emplace((id.block.y * grid.x + id.block.x) * block.volume() +
                                            std::uint64_t{id.thread.y} * block.x + id.thread.x,
                                        access.offset);
                      }});
      }
      const auto touches = rig.launch("transpose", {grid, block}, arrays);
      REQUIRE(seen[1].size() == 1554);
      CHECK(unfolded(touches->arrays[0]) == seen[0]);
      CHECK(unfolded(touches->arrays[1]) == seen[1]);
      CHECK(count_of(touches->arrays[1], Written::Once) == 1554);
    }
  }
}

TEST_CASE_FIXTURE(TouchRig, "an input, an output and an unused parameter are told apart") {
  const auto touches = launch("copy", {{3}, {32}}, {zeros(400), zeros(400), zeros(400)});
  REQUIRE(touches->arrays.size() == 3);
  const ArrayTouches &in = touches->arrays[0], &out = touches->arrays[1];
  CHECK(in.name == "in");
  CHECK(in.pictures[0].runs ==
        std::vector<ElementRun>{{96, Written::Never, true}, {4, Written::Never, false}});
  CHECK(out.pictures[0].runs ==
        std::vector<ElementRun>{{96, Written::Once, false}, {4, Written::Never, false}});
  CHECK(out.first_unwritten->element == 96);
  CHECK(out.sites[0].location.line == 3);
  CHECK(touches->arrays[2].elements == 100);
  CHECK(touches->arrays[2].patterns.empty());
}

TEST_CASE_FIXTURE(TouchRig, "parameters that point into one allocation are arrays of their own") {
  const DevicePointer all = zeros(400);
  const auto touches = launch("copy", {{1}, {32}}, {all + 8, all + 200, 0});
  REQUIRE(touches->arrays.size() == 2);
  CHECK(touches->arrays[0].first_index == -2);
  CHECK(touches->arrays[0].elements_read == 32);
  CHECK(touches->arrays[1].name == "out");
  CHECK(touches->arrays[1].first_unwritten->element == 32);
}

TEST_CASE_FIXTURE(TouchRig, "one gap and one double write are found among a million elements") {
  const auto touches = launch("gap_and_clash", {{4096}, {256}}, {zeros(4 << 20)});
  const ArrayTouches& out = touches->arrays[0];
  CHECK(count_of(out, Written::Once) == (1 << 20) - 2);
  CHECK(out.first_unwritten->element == 900'001);
  REQUIRE(out.double_writes.size() == 1);
  const DoubleWrite& clash = out.double_writes[0];
  CHECK(clash.place.element == 700'000);
  CHECK(std::set{clash.first.thread, clash.second.thread} == std::set{700'000U, 900'001U});
  CHECK(out.complete_threads == 1 << 20);
  CHECK(out.patterns.size() < 10);
}

TEST_CASE_FIXTURE(TouchRig, "past the limits counts stay exact, and the first threads complete") {
  constexpr std::size_t kCount = 600 << 10;
  std::vector<int> to(kCount), writers(kCount);
  std::uint64_t random = 1;
  for (int& place : to) {
    random = random * 6364136223846793005 + 1442695040888963407;
    ++writers[place = static_cast<int>((random >> 33) % kCount)];
  }
  const auto touches =
      launch("scatter", {{600}, {1024}}, {Buffer<int>(gpu, "to", to).address(), zeros(4 * kCount)});
  const ArrayTouches& out = touches->arrays[1];
  CHECK(count_of(out, Written::Never) == std::ranges::count(writers, 0));
  CHECK(count_of(out, Written::Once) == std::ranges::count(writers, 1));
  CHECK(out.first_unwritten->element == std::ranges::find(writers, 0) - writers.begin());
  CHECK(out.double_writes[0].place.element ==
        std::ranges::find_if(writers, [](int count) { return count > 1; }) - writers.begin());

  REQUIRE(out.complete_threads > 10'000);
  REQUIRE(out.complete_threads < kCount);
  Pairs expected, kept = unfolded(out);
  for (std::uint64_t i = 0; i < out.complete_threads; ++i) expected.emplace(i, 4 * to[i]);
  kept.erase(kept.lower_bound({out.complete_threads, 0}), kept.end());
  CHECK(kept == expected);
  CHECK(touches->arrays[0].complete_threads == kCount);
}

TEST_CASE_FIXTURE(TouchRig, "an array that takes too much memory is given up, and no other") {
  std::vector<int> to(30 << 10);
  for (int i = 0; i < std::ssize(to); ++i) to[i] = i * 1024;
  const auto touches =
      launch("scatter", {{30}, {1024}}, {Buffer<int>(gpu, "to", to).address(), zeros(120 << 20)});
  CHECK(touches->arrays[0].elements_read == to.size());
  CHECK(!touches->arrays[1].counted);
  CHECK(touches->arrays[1].complete_threads == 0);
}

TEST_CASE("barriers, __syncwarp and atomics are told from double writes, also under --order") {
  using enum Written;
  for (const Schedule schedule : {Schedule::Hardware, Schedule::Random, Schedule::Serial}) {
    for (const std::string_view order : {"", "1,0"}) {
      TouchRig rig(schedule);
      const auto touches =
          rig.launch("orders", {.grid = {2}, .block = {64}, .order = order}, {rig.zeros(36)});
      CHECK(each_element(touches->arrays[0].pictures[0]) ==
            std::vector{Once, InTurn, InTurn, Atomically, Twice, Twice, Atomically, Twice, Never});
    }
  }
}

TEST_CASE_FIXTURE(TouchRig, "writes under a lock are not called double writes") {
  const auto touches = launch("locked", {{4}, {1}}, {zeros(8)});
  CHECK(each_element(touches->arrays[0].pictures[0]) ==
        std::vector{Written::Atomically, Written::Fenced});
}

TEST_CASE_FIXTURE(TouchRig, "elements have their type's size, whatever the accesses have") {
  const auto touches =
      launch("types", {{1}, {32}},
             {zeros(32), zeros(64), zeros(256), zeros(512), zeros(384), zeros(512), zeros(36)});
  std::vector<std::uint64_t> sizes, written;
  for (const ArrayTouches& array : touches->arrays) {
    sizes.push_back(array.element_bytes);
    written.push_back(count_of(array, Written::Once));
    CHECK(array.double_writes.empty());
    CHECK(array.element_is_guessed == (array.name == "p"));
  }
  CHECK(sizes == std::vector<std::uint64_t>{1, 2, 8, 16, 12, 4, 4});
  CHECK(written == std::vector<std::uint64_t>{32, 32, 32, 32, 16, 128, 8});
  CHECK(count_of(touches->arrays[4], Written::InPart) == 16);
}

TEST_CASE_FIXTURE(TouchRig, "each block has its own copy of a shared array") {
  const auto touches = launch("tiles", {{100}, {32}, 256}, {zeros(12'800)});
  REQUIRE(touches->arrays.size() == 3);
  const ArrayTouches &rest = touches->arrays[1], &tile = touches->arrays[2];
  CHECK(rest.element_bytes == 8);
  CHECK(count_of(rest, Written::Unused) == 32);
  CHECK(tile.inner_dimensions == std::vector<std::uint64_t>{9});
  CHECK(count_of(tile, Written::Twice) == 1);
  CHECK(count_of(tile, Written::Unused) == 400);
  CHECK(count_of(tile, Written::Never) == 1);
  CHECK(tile.first_unwritten == ElementPlace{5, 3});
  CHECK(tile.double_writes[0].place == ElementPlace{5, 2});
  REQUIRE(tile.pictures.size() == 2);
  CHECK(tile.pictures[0].blocks.size() == 99);
  CHECK(tile.pictures[1].blocks == std::vector<std::uint64_t>{5});
}

TEST_CASE_FIXTURE(TouchRig, "the padding of pitched rows does not count as unwritten") {
  const auto touches = launch("rows", {{1}, {30}}, {zeros(192, {.pitch = 64, .row_bytes = 40})});
  const ArrayTouches& out = touches->arrays[0];
  CHECK(out.pitch == 16);
  CHECK(count_of(out, Written::Unused) == 18);
  CHECK(count_of(out, Written::Never) == 1);
  CHECK(out.first_unwritten->element == 17);
}

TEST_CASE_FIXTURE(TouchRig, "a launch that hangs shows what it did until then") {
  const auto touches = launch("hang", {{1}, {4}}, {zeros(20)});
  CHECK(!touches->finished);
  CHECK(count_of(touches->arrays[0], Written::Once) == 4);
}

TEST_CASE_FIXTURE(TouchRig, "a long run records its first launches, and those of a new shape") {
  const std::vector arrays = {zeros(8), zeros(8), zeros(8)};
  int recorded = 0;
  for (int i = 0; i < 300; ++i) recorded += launch("copy", {{1}, {1}}, arrays) != nullptr ? 1 : 0;
  CHECK(recorded == 200);
  CHECK(launch("copy", {{1}, {2}}, arrays) != nullptr);
}

}  // namespace warpbox
