// What the files of one program share, and what each keeps to itself.
#include <doctest/doctest.h>

#include "support/process.h"

using namespace warpbox::testing;

namespace {

constexpr const char* kHeader = R"(#include <cstdio>
inline __device__ int count() { static int calls; return ++calls; }
inline __device__ int* tile() { __shared__ int cells[4]; return cells; }
inline __device__ int total;
typedef int (*Counter)();
__device__ void show(Counter counter);
void launch_other();
)";

}  // namespace

TEST_CASE("under -rdc, an inline function and its variables are the same in every file") {
  const Scratch scratch;
  scratch.write("common.h", kHeader);
  scratch.write("a.cu", R"(#include "common.h"
    __global__ void k() { *tile() = 7; total += 10; count(); show(count); })");
  scratch.write("b.cu", R"(#include "common.h"
    __device__ void show(Counter counter) {
      printf("%d %d %d\n", *tile(), count(), counter == count);
      total += 1;
    }
    __global__ void k();
    int main() {
      int sum = 0;
      k<<<1, 1>>>();
      cudaMemcpyFromSymbol(&sum, total, sizeof sum);
      printf("%d\n", sum);
    })");
  for (const std::string files : {"a.cu b.cu", "b.cu a.cu"}) {
    const Outcome outcome = scratch.run("warpbox check -rdc " + files);
    INFO(outcome.err);
    CHECK(outcome.out == "7 2 1\n11\n");
    CHECK(outcome.status == 0);
  }
}

TEST_CASE("without -rdc, each file has its own") {
  const Scratch scratch;
  const std::string start = R"(#include "common.h"
    static __global__ void k() { printf("%d\n", count()); })";
  scratch.write("common.h", kHeader);
  scratch.write("a.cu", start + "void launch_other() { k<<<1, 1>>>(); }");
  scratch.write("b.cu",
                start + "int main() { k<<<1, 1>>>(); launch_other(); cudaDeviceSynchronize(); }");
  CHECK(scratch.run("warpbox check a.cu b.cu").out == "1\n1\n");
}
