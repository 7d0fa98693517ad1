// Files as students save them give the same result, at the same lines.
#include <doctest/doctest.h>

#include "support/process.h"

using namespace warpbox::testing;

namespace {

constexpr const char* kEncodedProgram = R"(#include <cstdio>  // 표준 입출력
#include "step.h"
__device__ int total;  /* 합계 */
__global__ void add() { total += STEP; }
int main() {
  add << <2, 1 >> > ();
  printf("%d\n", __LINE__ + cudaDeviceSynchronize());
}
)";

void check_race(const Scratch& scratch, const std::string& file) {
  const Outcome outcome = scratch.run("warpbox check --json report.json " + shell_word(file));
  INFO(outcome.err);
  CHECK(outcome.status == warpbox::kExitFinding);
  CHECK(outcome.out == "7\n");
  CHECK(contains(outcome.err, "--> " + file + ":4:"));
  CHECK(contains(outcome.err, "total += STEP;"));
  CHECK_FALSE(contains(outcome.err, "warning"));
}

}  // namespace

TEST_CASE("a program and its header work in every encoding and line ending") {
  for (const std::string convert :
       {"sed 's/$/\\r/'", "tr '\\n' '\\r'", "sed '1s/^/\\xef\\xbb\\xbf/'",
        "iconv -f UTF-8 -t CP949", "sed 's/$/\\r/' | iconv -f UTF-8 -t UTF-16"}) {
    INFO(convert);
    const Scratch scratch;
    scratch.write("program", kEncodedProgram);
    scratch.write("header", "#pragma once\n// 걸음\n#define STEP 5\n");
    scratch.write("convert", convert);
    REQUIRE(scratch.run("sh convert <program >a.cu && sh convert <header >step.h").status == 0);
    check_race(scratch, "a.cu");
  }
}

TEST_CASE("findings name a file as it was typed, whatever is in its path") {
  const Scratch scratch;
  const std::string folder = "과제 1/it's #2 $HOME";
  scratch.write(folder + "/step.h", "#define STEP 5\n");
  const std::string absolute = scratch.write(folder + "/합 a.cu", kEncodedProgram);
  check_race(scratch, folder + "/합 a.cu");
  check_race(scratch, absolute);
}
