// The machine's own seams: pausing a launch, and running it under a schedule of the caller's.
#include "machine/running_launch.h"
#include "support/kernels.h"
#include "support/rig.h"

using namespace warpbox;
using namespace warpbox::testing;

namespace {

Kernels seam_kernels(R"(
__global__ void racy(int* v) {
  __shared__ int tile[64];
  for (int i = 0; i < 20; ++i) {
    tile[threadIdx.x] = v[(threadIdx.x + i) % 8];
    __syncthreads();
    v[threadIdx.x % 8] += tile[63 - threadIdx.x] % 7 + atomicAdd(v + 8, 1);
  }
}
__global__ void wait_for_host(volatile int* v) {
  while (v[0] == 0) {}
  v[1] = v[0] + 1;
}
__global__ void take_ticket(int* v) { v[1 + atomicAdd(v, 1)] = blockIdx.x; }
)");

struct AccessLog : machine::Observer {
  std::vector<std::array<std::uint64_t, 4>> heard;

  machine::Interests interests() const override { return {.values = true}; }
  void access(const machine::Access& access) override {
    heard.push_back({access.who.block, access.pc, access.cycle, access.values[0]});
  }
};

}  // namespace

TEST_CASE("pausing after every epoch changes no value, cycle or event") {
  for (const Schedule schedule : kSchedules) {
    Rig whole(seam_kernels["racy"], {{12}, {64}}, schedule),
        paused(seam_kernels["racy"], {{12}, {64}}, schedule);
    AccessLog whole_log, paused_log;
    const auto expected = whole.gpu.run(whole.program, whole.launch, {.observers = {&whole_log}});

    machine::RunningLaunch running(paused.gpu, paused.program, paused.launch,
                                   {.observers = {&paused_log}});
    int pauses = 0;
    while (running.resume(1)) ++pauses;
    CHECK(pauses > 20);
    CHECK(running.progress().blocks_done == 12);
    CHECK(running.finish().stats.cycles == expected.stats.cycles);
    CHECK(std::ranges::equal(paused.values, whole.values));
    CHECK(paused_log.heard == whole_log.heard);
  }
}

TEST_CASE("during a pause the observers have heard of all that memory has seen") {
  Rig rig(seam_kernels["take_ticket"], {{15}, {1}}, Schedule::Serial);
  AccessLog log;
  machine::RunningLaunch running(rig.gpu, rig.program, rig.launch, {.observers = {&log}});
  const auto is_atomic = [&](const auto& event) {
    return rig.launch.program->code[event[1]].op == ptx::Op::Atomic;
  };
  while (running.resume(1)) REQUIRE(std::ranges::count_if(log.heard, is_atomic) == rig.values[0]);
  CHECK(rig.values[0] == 15);
}

TEST_CASE("a paused launch sees what the host writes meanwhile") {
  Rig rig(seam_kernels["wait_for_host"], {{1}, {1}});
  machine::RunningLaunch running(rig.gpu, rig.program, rig.launch, {});
  REQUIRE(running.resume(50));
  CHECK(rig.values[1] == 0);
  rig.values[0] = 41;
  CHECK(running.finish().status == LaunchStatus::Completed);
  CHECK(rig.values[1] == 42);
}

TEST_CASE("a paused launch can be interrupted, and says where its threads were") {
  Rig rig(seam_kernels["wait_for_host"], {{1}, {32}});
  machine::RunningLaunch running(rig.gpu, rig.program, rig.launch, {});
  REQUIRE(running.resume(50));
  running.interrupt();
  CHECK_FALSE(running.resume(1));
  const machine::RunResult result = running.finish();
  CHECK(result.status == LaunchStatus::Interrupted);
  REQUIRE(result.whereabouts.size() == 1);
  CHECK(result.whereabouts[0].threads == 32);
}

TEST_CASE("a schedule of the caller's own decides in which order blocks run") {
  struct LastBlockFirst : machine::SchedulePolicy {
    std::uint64_t delay = 0;

    machine::BlockOrder block_order(std::uint64_t blocks, machine::Random& /*random*/) override {
      return {.first = blocks - 1, .step = blocks - 1};
    }
    std::uint64_t block_delay(machine::Random& /*random*/) override { return delay += 10'000; }
  } schedule;
  Rig rig(seam_kernels["take_ticket"], {{4}, {1}});
  rig.gpu.run(rig.program, rig.launch, {.schedule = &schedule});
  CHECK(std::vector(&rig.values[1], &rig.values[5]) == std::vector{3, 2, 1, 0});
}
