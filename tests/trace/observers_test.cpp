// Feeds the observers events directly, as the machine would.
#include <doctest/doctest.h>

#include "trace/hot_addresses.h"
#include "trace/timeline_recorder.h"

using namespace warpbox;

namespace {

/// Two SMs with two slots each, and an array called `bins`.
struct SmallLaunch {
  SmallLaunch() {
    profile.sms = 2;
    launch.occupancy.blocks_per_sm = 2;
    launch.block_slots = 2 * profile.sms;
    launch.profile = &profile;
    launch.program = &program;
    launch.kernel = &kernel;
    program.shared_variables = {{"dynamic"}, {"tile", 64, 4}};
    launch.shared = {{}, {0, 64}};
    bins.label.name = "bins";
    bins.size = 1 << 20;
    atomic.op = ptx::Op::Atomic;
  }

  void run_blocks(trace::TimelineRecorder& recorder, std::uint64_t blocks) const {
    recorder.launch_started(launch);
    for (std::uint64_t block = 0; block < blocks; ++block) {
      const auto sm = static_cast<std::uint16_t>(block % 2);
      const machine::WarpId who{block, sm * 2U + 1, sm};
      recorder.block_started(who, 10 * block);
      recorder.block_finished(who, 10 * block + 5);
    }
    recorder.launch_finished();
  }

  machine::Access atomics(std::uint64_t first, std::uint32_t stride) const {
    return {.instruction = &atomic,
            .allocation = &bins,
            .lanes = ptx::kAllLanes,
            .bytes = 4,
            .first = first,
            .stride = stride};
  }

  Profile profile;
  ptx::Program program;
  ptx::Kernel kernel;
  machine::Launch launch;
  machine::Allocation bins;
  ptx::Instruction atomic;
};

}  // namespace

TEST_CASE_FIXTURE(SmallLaunch, "a block is recorded with its SM, its slot and its time") {
  trace::TimelineRecorder recorder;
  run_blocks(recorder, 2);
  const Timeline timeline = recorder.take();
  REQUIRE(timeline.blocks.size() == 2);
  const BlockSpan& span = timeline.blocks[1];
  CHECK((span.block == 1 && span.sm == 1 && span.slot == 1 && span.start == 10 && span.end == 15));
  CHECK(timeline.blocks_left_out == 0);
}

TEST_CASE_FIXTURE(SmallLaunch, "past the limit only SM 0 is recorded, and the rest is counted") {
  trace::TimelineRecorder recorder({.blocks = 4, .sm0_blocks = 3});
  run_blocks(recorder, 100);
  const Timeline timeline = recorder.take();
  std::vector<std::uint64_t> blocks;
  for (const BlockSpan& span : timeline.blocks) blocks.push_back(span.block);
  CHECK(blocks == std::vector<std::uint64_t>{0, 1, 2, 3, 4, 6, 8});
  CHECK(timeline.blocks_left_out == 93);
}

TEST_CASE_FIXTURE(SmallLaunch, "a long run still records the first launch of each kernel") {
  trace::TimelineRecorder recorder({.run = 10});
  run_blocks(recorder, 10);
  run_blocks(recorder, 10);
  CHECK(recorder.take().blocks_left_out == 10);
  kernel.symbol = "another";
  run_blocks(recorder, 10);
  CHECK(recorder.take().blocks.size() == 10);
}

TEST_CASE_FIXTURE(SmallLaunch, "a block that never finishes lasts to the end of the launch") {
  trace::TimelineRecorder recorder;
  recorder.launch_started(launch);
  recorder.block_started({}, 3);
  recorder.warp_span({.start = 3, .end = 900});
  recorder.launch_finished();
  LaunchStats stats{.cycles = 1000};
  recorder.add_to(stats);
  CHECK(stats.timeline.blocks.at(0).end == 1000);
  CHECK(!stats.timeline.blocks.at(0).finished);
}

TEST_CASE_FIXTURE(SmallLaunch, "warps wait for memory from their block's last exit to its end") {
  trace::TimelineRecorder recorder;
  recorder.launch_started(launch);
  recorder.block_started({}, 0);
  recorder.warp_span({.warp = 0, .slot = 0, .start = 0, .end = 10});
  recorder.warp_span({.warp = 1, .slot = 1, .start = 0, .end = 30});
  recorder.block_finished({}, 500);
  recorder.launch_finished();
  const std::vector<WarpSpan> warps = recorder.take().warps;
  REQUIRE(warps.size() == 4);
  CHECK((warps[2].state == WarpState::Memory && warps[2].start == 30 && warps[2].end == 500));
}

TEST_CASE_FIXTURE(SmallLaunch, "a warp's spans are joined, and a late long wait leaves no hole") {
  trace::TimelineRecorder recorder({.warp_spans = 2});
  recorder.launch_started(launch);
  recorder.warp_span({.slot = 0, .start = 0, .end = 4});
  recorder.warp_span({.slot = 0, .start = 4, .end = 8});
  recorder.warp_span({.slot = 0, .state = WarpState::Barrier, .start = 8, .end = 20});
  recorder.warp_span({.slot = 0, .start = 20, .end = 30});
  recorder.warp_span({.slot = 1, .state = WarpState::Memory, .start = 2, .end = 400});
  recorder.launch_finished();
  const Timeline timeline = recorder.take();
  REQUIRE(timeline.warps.size() == 3);
  CHECK(timeline.warps[0].end == 8);
  CHECK(timeline.warps[2].state == WarpState::Memory);
  CHECK(timeline.warp_spans_left_out == 1);
}

TEST_CASE_FIXTURE(SmallLaunch, "atomics are counted by address, hottest first, and loads are not") {
  trace::HotAddresses hot;
  hot.launch_started(launch);
  hot.access(atomics(0, 4));
  hot.access(atomics(68, 0));
  machine::Access other = atomics(8, 0);
  other.allocation = nullptr;
  other.shared_variable = 1;
  other.lanes = 0b111;
  hot.access(other);
  atomic.op = ptx::Op::Load;
  hot.access(atomics(0, 0));
  hot.launch_finished();

  const std::vector<HotAddress> top = hot.take();
  REQUIRE(top.size() == trace::HotAddresses::kReported);
  CHECK((top[0].name == "bins[17]" && top[0].space == "global" && top[0].atomics == 33));
  CHECK((top[1].name == "tile[2]" && top[1].space == "shared" && top[1].atomics == 3));
  CHECK((top[2].name == "bins[0]" && top[2].atomics == 1));

  hot.launch_started(launch);
  hot.launch_finished();
  CHECK(hot.take().empty());
}

TEST_CASE_FIXTURE(SmallLaunch, "a hot address keeps its count among more cold ones than fit") {
  trace::HotAddresses hot(100);
  hot.launch_started(launch);
  for (std::uint64_t round = 1; round <= 200; ++round) {
    hot.access(atomics(0, 0));
    hot.access(atomics(round * 128, 4));
  }
  hot.launch_finished();
  CHECK(hot.take().at(0).atomics == 200 * 32);
}
