// What happens past the limits of docs/limits.md, and on a host that runs short.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "support/process.h"

using namespace warpbox;
using namespace warpbox::testing;

namespace {

constexpr const char* kGreedyProgram = R"(#include <cstdio>
#include <string>
__device__ __noinline__ int down(int n) { return n == 0 ? 0 : 1 + down(n - 1); }
__global__ void recurse(int n) { down(n); }
__global__ void talk() { for (int i = 0; i < 300; i++) printf("%1000d\n", i); }
int main(int, char** argv) {
  const std::string wish = argv[1];
  void* memory;
  if (wish == "memory") cudaMalloc(&memory, 100ULL << 30);
  while (wish == "crumbs" && cudaMalloc(&memory, 16) == cudaSuccess) {}
  if (wish == "deep") recurse<<<1, 1>>>(5000);
  if (wish == "talk") talk<<<1, 256>>>();
  if (wish == "stacks" || wish == "stacks-at-exit") recurse<<<40, 1024>>>(4000);
  if (wish == "stacks-at-exit") return 0;
  cudaDeviceSynchronize();
  fprintf(stderr, "%s\n", cudaGetErrorName(cudaGetLastError()));
})";

/// Checks the program above under a cap on memory, with its findings in r.json.
Outcome run_capped(const Scratch& scratch, const std::string& wish, int mebibytes) {
  scratch.write("a.cu", kGreedyProgram);
  return scratch.run(
      fmt::format("warpbox cc a.cu && ulimit -s 8192 && ulimit -v {} && "
                  "WARPBOX_OPTIONS='--check --jobs 2 --json r.json' ./a.out {} > /dev/null",
                  mebibytes * 1024, wish));
}

}  // namespace

TEST_CASE("past a limit of the GPU, a program under a memory cap is told which") {
  const Scratch scratch;
  CHECK(contains(run_capped(scratch, "memory", 1000).err, "cudaErrorMemoryAllocation"));
  CHECK(contains(run_capped(scratch, "deep", 1000).err, "error[stack-overflow]"));
  CHECK(contains(run_capped(scratch, "talk", 1000).err, "cudaLimitPrintfFifoSize"));
}

TEST_CASE("when the emulator runs out of memory it says so, also in the JSON") {
  for (const char* wish : {"stacks", "stacks-at-exit"}) {
    const Scratch scratch;
    const Outcome outcome = run_capped(scratch, wish, 150);
    CHECK(outcome.status == kExitUsage);
    CHECK(outcome.err == "error: the host has too little memory to emulate this program\n");
    CHECK(contains(scratch.read("r.json"), "\"unfinished\""));
  }
}

TEST_CASE("a program that takes the host's last byte still gets its report") {
  for (const int mebibytes : {32, 40, 48, 60}) {
    const Scratch scratch;
    const Outcome outcome = run_capped(scratch, "crumbs", mebibytes);
    INFO(mebibytes, " MiB: ", outcome.err);
    CHECK((outcome.status == 0 || outcome.status == kExitUsage));
    CHECK(contains(scratch.read("r.json"), "\"findings\""));
  }
}

TEST_CASE("a compiler that has no room to start is said to be out of memory") {
  const Scratch scratch;
  scratch.write("a.cu", "int main() {}  // " + scratch.folder());
  CHECK(contains(scratch.run("ulimit -v 60000; warpbox run a.cu").err, "ran out of memory"));
}

TEST_CASE("findings past the first 200 are counted") {
  std::string source = "__global__ void k(int* v) {\n";
  for (int i = 0; i < 230; i++) source += fmt::format("v[{}] = threadIdx.x;\n", i);
  source += "}\nint main() { int* v; cudaMalloc(&v, 1000); k<<<1, 2>>>(v); }\n";
  const Scratch scratch;
  scratch.write("a.cu", source);
  const Outcome outcome = scratch.run("warpbox check a.cu");
  CHECK(outcome.status == kExitFinding);
  CHECK(occurrences(outcome.err, "error[race]") == 200);
  CHECK(contains(outcome.err, "30 more findings left out"));
}

TEST_CASE("output that finds no room is an error") {
  const Scratch scratch;
  const Outcome outcome = scratch.run("warpbox clangd > /dev/full");
  CHECK(outcome.status == kExitUsage);
  CHECK(contains(outcome.err, "No space left on device"));
}

TEST_CASE("a later run removes the folders that a killed one left, and no others") {
  const Scratch scratch;
  scratch.write("a.cu", "int main() {}  // " + scratch.folder());
  const Outcome outcome = scratch.run(R"(
    mkdir tmp && cd tmp || exit
    mkdir -p warpbox-scratch-killed/inner warpbox-scratch-in_use warpbox-master
    touch -d 2020-01-01 *
    mkdir warpbox-scratch-recent
    TMPDIR=$PWD flock -s warpbox-scratch-in_use warpbox run ../a.cu && ls)");
  CHECK(outcome.out == "warpbox-master\nwarpbox-scratch-in_use\nwarpbox-scratch-recent\n");
}
