// Whether one mistake is one finding, two are two, and the checker says where it gives up.
#include <warpbox/report.h>

#include "support/kernels.h"
#include "support/process.h"

using namespace warpbox;
using namespace warpbox::testing;

namespace {

Kernels cause_kernels(R"(
#define ID (blockIdx.x * blockDim.x + threadIdx.x)
__global__ void two_tiles(int* out) {
  __shared__ int left[64], right[64];
  left[threadIdx.x] = 1;
  right[threadIdx.x] = 2;  // last write
  int sum = left[63 - threadIdx.x];  // first read
  out[threadIdx.x] = sum + right[63 - threadIdx.x];
}
__global__ void two_barriers(int* out) {
  __shared__ int left[32], right[32];
  left[threadIdx.x] = 1;
  right[threadIdx.x] = left[31 - threadIdx.x];
  out[threadIdx.x] = right[31 - threadIdx.x];
}
__global__ void uniform_branch(int* out, int wanted) {
  __shared__ int tile[64];
  if (blockIdx.x < wanted) {
    tile[threadIdx.x] = 1;
    out[threadIdx.x] = tile[63 - threadIdx.x];
  }
}
__global__ void plain_unlock(int* lock, int* inside, int* outside) {
  while (atomicCAS(lock, 0, 1) != 0) {}
  __threadfence();
  *inside += 1;
  __threadfence();
  *lock = 0;
  *outside += 1;
}
__global__ void test_then_set(volatile int* lock, volatile int* total) {
  while (*lock != 0) {}
  *lock = 1;
  __threadfence();
  *total += 1;
  __threadfence();
  *lock = 0;
}
__global__ void own_bytes(int* out, int intruder, int whole_word) {
  __shared__ unsigned char cells[4][64];
  int t = threadIdx.x, column = t % 16 * 4 + t / 16;
  for (int row = 0; row < 4; ++row) cells[row][column] = 0;
  for (int i = 0; i < 20; ++i) cells[(i * t) % 4][column]++;
  if (t == intruder) out[0] = whole_word ? *(int*)cells[1] : cells[1][2];
  __syncthreads();
  out[t + 1] = cells[0][t];
}
// The first holder of each lock leaves a note, which a holder long after it reads.
__global__ void late_reader(int* locks, int* counts, int* notes, int fences) {
  int bucket = ID % 64;
  while (atomicCAS(locks + bucket, 0, 1) != 0) {}
  __threadfence();
  int count = counts[bucket]++;
  if (count == 39) counts[bucket] += notes[bucket];
  if (count == 0 && fences) notes[bucket] = 1;
  __threadfence();
  atomicExch(locks + bucket, 0);
  if (count == 0 && !fences) notes[bucket] = 1;
}
__global__ void crowd(int* word, int* done, int* out, int by_block) {
  out[ID] = *word;
  if (by_block) __syncthreads();
  if (by_block && threadIdx.x != 0) return;
  __threadfence();
  if (atomicAdd(done, 1) != gridDim.x * (by_block ? 1 : blockDim.x) - 1) return;
  __threadfence();
  *word = 1;  // crowded
}
)");

}  // namespace

TEST_CASE("one barrier for two tiles is one finding, whose help serves both") {
  for (const Schedule schedule : kSchedules) {
    Gpu gpu({.schedule = schedule, .check = true});
    launch(gpu, cause_kernels["two_tiles"], {1, 64}, zeros(gpu, "out", 64));
    const Finding race = only_finding(gpu);
    CHECK(race.variable == "left");
    CHECK(race.other_variables == std::vector<std::string>{"right"});
    CHECK(says(race, "between lines " + std::to_string(cause_kernels.line("// last write")) +
                         " and " + std::to_string(cause_kernels.line("// first read"))));
  }
}

TEST_CASE("a race that is accepted on one tile does not hide that on the other") {
  const Scratch scratch;
  for (const std::string accepted : {"left", "right"}) {
    scratch.write("rules", "race:" + accepted + "\n");
    Gpu gpu({.check = true, .suppressions = {scratch.path("rules")}});
    launch(gpu, cause_kernels["two_tiles"], {1, 64}, zeros(gpu, "out", 64));
    CHECK(only_finding(gpu).variable == (accepted == "left" ? "right" : "left"));
    CHECK(only_finding(gpu).other_variables.empty());
    CHECK(gpu.report().suppressions.at(0).findings == 1);
  }
}

TEST_CASE("two missing barriers are two findings, also within one warp") {
  Gpu gpu({.check = true});
  launch(gpu, cause_kernels["two_barriers"], {1, 32}, zeros(gpu, "out", 32));
  CHECK(kinds(gpu) == "error race; error race");
}

TEST_CASE("a branch that a whole block takes may hold the barrier") {
  Gpu gpu({.check = true});
  launch(gpu, cause_kernels["uniform_branch"], {2, 64}, zeros(gpu, "out", 64), 1);
  CHECK(says(only_finding(gpu), "between lines"));
  CHECK(!says(only_finding(gpu), "every thread"));
}

TEST_CASE("a plain unlock explains the races under its lock, and no other") {
  for (const Schedule schedule : kSchedules) {
    Gpu gpu({.schedule = schedule, .check = true});
    launch(gpu, cause_kernels["plain_unlock"], {8, 1}, zeros(gpu, "lock"), zeros(gpu, "inside"),
           zeros(gpu, "outside"));
    std::vector<std::string> variables;
    for (const Finding& finding : gpu.findings()) variables.push_back(finding.variable);
    std::ranges::sort(variables);
    CHECK(variables == std::vector<std::string>{"lock", "outside"});
  }
}

TEST_CASE("a broken lock comes before the updates that it loses, which stay an error") {
  Gpu gpu({.check = true});
  launch(gpu, cause_kernels["test_then_set"], {6, 1}, zeros(gpu, "lock"), zeros(gpu, "total"));
  REQUIRE(kinds(gpu) == "warning lost-update; error lost-update");
  CHECK(gpu.findings()[0].variable == "lock");
}

TEST_CASE("threads may own the bytes of a word, until another reads one") {
  const auto findings = [](Schedule schedule, int intruder, int whole_word) {
    Gpu gpu({.schedule = schedule, .check = true});
    launch(gpu, cause_kernels["own_bytes"], {3, 64}, zeros(gpu, "out", 65), intruder, whole_word);
    return std::ranges::count(gpu.findings(), "cells", &Finding::variable);
  };
  for (const Schedule schedule : kSchedules) {
    CHECK(findings(schedule, -1, 0) == 0);
    CHECK(findings(schedule, 32, 0) == 0);  // Its own byte.
    CHECK(findings(schedule, 32, 1) == 1);
    CHECK(findings(schedule, 0, 0) == 1);
    CHECK(findings(schedule, 63, 0) == 1);
  }
}

TEST_CASE("a lock that is taken many times still knows of an early holder whose write is there") {
  for (const Schedule schedule : kSchedules) {
    for (const int fences : {1, 0}) {
      Gpu gpu({.schedule = schedule, .check = true});
      const auto counts = zeros(gpu, "counts", 64);
      launch(gpu, cause_kernels["late_reader"], {40, 64}, zeros(gpu, "locks", 64), counts,
             zeros(gpu, "notes", 64), fences);
      CHECK(kinds(gpu) == (fences != 0 ? "" : "error race"));
      if (fences != 0) CHECK(counts.read() == std::vector<int>(64, 41));
    }
  }
}

TEST_CASE("the checker says once that it has forgotten threads, unless barriers vouch for them") {
  for (const int by_block : {0, 1}) {
    Gpu gpu({.check = true});
    for (int again = 0; again < 2; ++again) {
      launch(gpu, cause_kernels["crowd"], {16, 128}, zeros(gpu, "word"), zeros(gpu, "done"),
             zeros(gpu, "out", 2048), by_block);
    }
    CHECK(kinds(gpu).empty());
    const std::vector<Note> notes = gpu.report().notes;
    REQUIRE(notes.size() == (by_block != 0 ? 0 : 1));
    if (by_block != 0) continue;
    CHECK(notes[0].location.line == cause_kernels.line("// crowded"));
    CHECK(notes[0].message.find("could go unseen") != std::string::npos);
  }
}
