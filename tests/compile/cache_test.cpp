#include <doctest/doctest.h>

#include "support/process.h"

using namespace warpbox::testing;

namespace {

constexpr const char* kProgram = R"(#include <cstdio>
#include "value.h"
__global__ void show() { printf("%d\n", VALUE); }
int main() { show<<<1, 1>>>(); cudaDeviceSynchronize(); }
)";

// The program prints its own path, which is new whenever it has been built again.
constexpr const char* kOwnPath = R"(#include <cstdio>
int main() { std::puts(realpath("/proc/self/exe", nullptr)); }
)";

}  // namespace

TEST_CASE("an unchanged file is not built again, even when it was saved again") {
  const Scratch scratch;
  scratch.write("a.cu", kOwnPath + ("// " + scratch.folder()));
  const std::string first = scratch.run("warpbox run a.cu").out;
  CHECK(first.starts_with("/"));
  CHECK(scratch.run("touch a.cu; warpbox check a.cu --seed 2").out == first);
  CHECK(scratch.run("warpbox run a.cu -DOTHER").out != first);
}

TEST_CASE("a header is noticed when it changes, even to the same size and time") {
  const Scratch scratch;
  scratch.write("a.cu", kProgram);
  scratch.write("my include/value.h", "#define VALUE 1\n");
  const std::string run = "warpbox run a.cu -I 'my include'";
  CHECK(scratch.run("touch -d 2020-01-01 */value.h; " + run).out == "1\n");
  scratch.write("my include/value.h", "#define VALUE 2\n");
  CHECK(scratch.run("touch -d 2020-01-01 */value.h; " + run).out == "2\n");
  scratch.write("value.h", "#define VALUE 3\n");  // Found before the other.
  CHECK(scratch.run(run).out == "3\n");
}

TEST_CASE("a new header is noticed wherever it takes the place of another") {
  const Scratch scratch;
  scratch.write("a.cu", kProgram);
  scratch.write("value.h", "#include \"parts/sum.h\"\n");
  scratch.write("parts/sum.h", "#include \"number.h\"\n#include \"error.h\"\n");
  scratch.write("far/number.h", "#define VALUE 1\n");
  const std::string run = "warpbox run a.cu -Ifar/";
  CHECK(scratch.run(run).out == "1\n");
  scratch.write("parts/number.h", "#define VALUE 2\n");  // Beside the header that includes it.
  CHECK(scratch.run(run).out == "2\n");
  scratch.write("far/error.h", "#undef VALUE\n#define VALUE 3\n");  // The C library has one too.
  CHECK(scratch.run(run).out == "3\n");
}

TEST_CASE("a new header is noticed among hundreds in many folders") {
  const Scratch scratch;
  scratch.write("a.cu", kProgram);
  scratch.write("far/number.h", "#define VALUE 1\n");
  scratch.run(R"sh(for n in $(seq 120); do
      mkdir $n; echo '#include "number.h"' > $n/part.h; echo "#include \"$n/part.h\""
    done > value.h)sh");
  CHECK(scratch.run("warpbox run a.cu -Ifar").out == "1\n");
  scratch.write("120/number.h", "#undef VALUE\n#define VALUE 2\n");
  CHECK(scratch.run("warpbox run a.cu -Ifar").out == "2\n");
}

TEST_CASE("warnings are shown again when the program comes from the cache") {
  const Scratch scratch;
  scratch.write("a.cu", "__global__ void k(int* v) { *v = __shfl_down(*v, 1); }\nint main() {}");
  for (int round = 0; round < 2; round++) {
    const Outcome outcome = scratch.run("warpbox run a.cu");
    CHECK(outcome.status == 0);
    CHECK(occurrences(outcome.err, "warning") == 1);
    CHECK(contains(outcome.err, "use __shfl_down_sync"));
  }
}

TEST_CASE("a cache survives company, a kill, damage and its size limit") {
  const Scratch scratch;
  scratch.write("a.cu", kProgram);
  scratch.write("value.h", "");
  const auto run = [&](const std::string& commands) {
    return scratch.run("export WARPBOX_CACHE_DIR=cache TMPDIR=$PWD; " + commands).out;
  };
  run("timeout -s KILL 0.3 warpbox run a.cu -DVALUE=1");
  CHECK(run("warpbox run a.cu -DVALUE=1 & warpbox run a.cu -DVALUE=1; wait") == "1\n1\n");

  CHECK(run("truncate -s 20 cache/*-*; warpbox run a.cu -DVALUE=1") == "1\n");

  run("echo mine > cache/notes.txt; touch -d 2020-01-01 cache/notes.txt; "
      "truncate -s 100M cache/00000000000000000000000000000000; touch -d 2020-01-02 "
      "cache/0000000*");
  CHECK(
      run("WARPBOX_CACHE_MB=50 warpbox run a.cu -DVALUE=2; ls cache | grep -e ^0000000 -e notes") ==
      "2\nnotes.txt\n");
}

TEST_CASE("a cache folder that takes no files gives way to one under TMPDIR") {
  const Scratch scratch;
  scratch.write("a.cu", kOwnPath);
  const Outcome outcome = scratch.run("WARPBOX_CACHE_DIR=a.cu/cache TMPDIR=$PWD warpbox run a.cu");
  CHECK(outcome.status == 0);
  CHECK(contains(outcome.out, "/warpbox-cache-"));
}
