// Races between whole operations, and the history that they are found in.
#include <random>
#include <set>

#include "check/streams/touch_history.h"
#include "support/kernels.h"

using namespace warpbox;
using namespace warpbox::testing;

namespace {

Kernels stream_kernels(R"(
struct Particle { int x, y, z; };
__global__ void set_ints(int* v) { v[threadIdx.x + 2] = 1; }
__global__ void set_members(Particle* v) { v[threadIdx.x].z = 1; }
__global__ void race_for_long(int* v) { for (int i = 0; i < 5000; i++) *v += 1; }
)");

Ordering in_stream(std::uint32_t stream, std::uint64_t position,
                   std::vector<std::uint64_t> after = {}) {
  return {true, stream, position, std::move(after), "cudaMemsetAsync", {"a.cu", stream + 1, 1}};
}

check::Touch touch_of(std::uint32_t stream, std::uint64_t position, DevicePointer base,
                      std::uint64_t offset, std::uint64_t bytes) {
  check::Touch touch{.stream = stream, .position = position, .base = base};
  check::add_bytes(touch.bytes, base + offset, bytes);
  return touch;
}

/// The streams and positions of the touches that share a byte with this one.
using Places = std::set<std::pair<std::uint32_t, std::uint64_t>>;
Places overlapping(const check::TouchHistory& history, const check::Touch& touch) {
  Places places;
  history.for_each_overlap(touch, [&](const check::Touch& earlier, DevicePointer) {
    places.emplace(earlier.stream, earlier.position);
  });
  return places;
}

}  // namespace

TEST_CASE("the history knows each stream's latest touch of each byte, as a plain table does") {
  // The two allocations share a page, as registered host memory can.
  constexpr std::uint64_t kBytes = 6000, kStreams = 3;
  std::mt19937 random(1);
  check::TouchHistory history;
  std::vector<std::vector<std::uint64_t>> latest(kStreams, std::vector<std::uint64_t>(2 * kBytes));
  std::vector<std::uint64_t> positions(kStreams, 1);
  for (int step = 0; step < 3000; ++step) {
    const std::uint32_t stream = random() % kStreams;
    const std::uint64_t base = random() % 2 * kBytes, offset = random() % kBytes;
    const std::uint64_t bytes = 1 + random() % (kBytes - offset) / (step % 8 == 0 ? 1 : 50);
    const check::Touch touch = touch_of(stream, positions[stream], base, offset, bytes);

    Places expected;
    for (std::uint32_t each = 0; each < kStreams; ++each) {
      for (std::uint64_t at = base + offset; at < base + offset + bytes; ++at) {
        if (latest[each][at] != 0) expected.emplace(each, latest[each][at]);
      }
    }
    REQUIRE(overlapping(history, touch) == expected);

    history.add(touch);
    std::fill_n(&latest[stream][base + offset], bytes, positions[stream]);
    positions[stream] += random() % 4 != 0 ? 1 : 0;  // Or another row of the same copy follows.
    if (step % 50 == 0) {
      const std::uint64_t waited = positions[stream] * 9 / 10;
      history.forget_up_to(stream, waited);
      for (std::uint64_t& position : latest[stream]) position = position <= waited ? 0 : position;
    }
    if (step % 170 == 0) {
      history.forget_allocation({.base = base, .size = kBytes});
      for (std::vector<std::uint64_t>& table : latest) std::fill_n(&table[base], kBytes, 0);
    }
  }
}

TEST_CASE("a full history forgets its oldest touch") {
  check::TouchHistory history;
  for (std::uint64_t i = 0; i <= check::TouchHistory::kMostTouches; ++i) {
    history.add(touch_of(1, i + 1, 0, i * 1024, 1));
  }
  CHECK(overlapping(history, touch_of(2, 1, 0, 0, 2048)) == Places{{1, 2}});
}

TEST_CASE("the changes to the busy pages are told once") {
  alignas(4096) static char host[3 * 4096];
  const auto address = reinterpret_cast<DevicePointer>(host);
  Gpu gpu({.check = true});
  REQUIRE(gpu.map_host(host, sizeof host, MemoryKind::Pinned));
  gpu.fill(address, 1, 4, in_stream(1, 1));
  CHECK(gpu.take_page_changes().busy.size() == 1);
  gpu.fill(address + 8192, 1, 4, in_stream(1, 2));
  gpu.host_waited_for(1, 1);
  const Gpu::PageChanges changes = gpu.take_page_changes();
  REQUIRE(changes.busy.size() == 1);
  CHECK(changes.busy[0].address == address + 8192);
  CHECK(changes.idle == std::vector{address});
}

TEST_CASE("a launch can be interrupted in its replay, and keeps its finding") {
  Gpu gpu({.check = true});
  gpu.on_progress([](const Progress& progress) { return !progress.replay; });
  const auto v = zeros(gpu, "v", 1);
  const DevicePointer address = v.address();
  const LaunchResult result = gpu.launch(stream_kernels["race_for_long"], {Dim3{2}, Dim3{1}},
                                         std::as_bytes(std::span(&address, 1)));
  CHECK(result.status == LaunchStatus::Interrupted);
  CHECK(is_race(only_finding(gpu)));
}

TEST_CASE("an event covers exactly the part of a long queue that comes before it") {
  constexpr std::uint64_t kQueued = 5000, kEvent = 100;
  Gpu gpu({.check = true});
  const auto v = zeros(gpu, "v", kQueued);
  for (std::uint64_t i = 0; i < kQueued; ++i) {
    gpu.fill(v.address() + 4 * i, 1, 4, in_stream(1, i + 1));
  }
  gpu.fill(v.address(), 2, 4 * kEvent, in_stream(2, 1, {0, kEvent}));
  CHECK(kinds(gpu).empty());
  gpu.fill(v.address(), 2, 4 * (kEvent + 1), in_stream(2, 2, {0, kEvent}));
  CHECK(says(only_finding(gpu), "byte 400 of `v`"));
}

TEST_CASE("a race between streams names an element only where the kernel touches whole ones") {
  for (const auto& [name, place] :
       {std::pair("set_ints", "`v[2]`"), std::pair("set_members", "byte 8 of `v`")}) {
    Gpu gpu({.check = true});
    const auto v = zeros(gpu, "v", 12);
    const DevicePointer address = v.address();
    gpu.fill(address, 0, 48, in_stream(0, 1));
    gpu.launch(stream_kernels[name], {Dim3{1}, Dim3{4}}, std::as_bytes(std::span(&address, 1)),
               {true, 1, 1});
    CHECK(says(only_finding(gpu), place));
    CHECK(says(only_finding(gpu), "cudaStreamNonBlocking"));
  }
}
