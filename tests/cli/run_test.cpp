// run, check and explore, as a user calls them.
#include <doctest/doctest.h>

#include <nlohmann/json.hpp>
#include <set>

#include "support/process.h"

using namespace warpbox;
using namespace warpbox::testing;

namespace {

std::string adder(const std::string& body, const std::string& shape) {
  return "#include <cstdio>\n__global__ void add(int* v) {\n" + body + R"(
}
int main() {
  int total = 0, *v;
  cudaMalloc(&v, sizeof total);
  cudaMemset(v, 0, sizeof total);
  add<<<)" +
         shape + R"(>>>(v);
  cudaMemcpy(&total, v, sizeof total, cudaMemcpyDeviceToHost);
  printf("%d\n", total);
})";
}

nlohmann::json read_json(const Scratch& scratch, const std::string& name) {
  return nlohmann::json::parse(scratch.read(name));
}

}  // namespace

TEST_CASE("run loses updates in silence, and both checkers name the line") {
  const Scratch scratch;
  scratch.write("a.cu", adder("v[0] += 5;", "64, 256"));
  const Outcome run = scratch.run("warpbox run a.cu");
  CHECK(run.status == 0);
  CHECK(run.err == "");
  CHECK(run.out == "5\n");  // The median of 200 runs on an H200.

  CHECK(scratch.run("warpbox check a.cu --json r.json").status == kExitFinding);
  const auto findings = read_json(scratch, "r.json")["findings"];
  REQUIRE(findings.size() == 1);
  CHECK(findings[0]["sites"][0]["file"] == "a.cu");
  CHECK(findings[0]["sites"][0]["line"] == 3);

  const Outcome tsan = scratch.run("warpbox check --tsan a.cu");
  CHECK(tsan.status == kExitFinding);
  CHECK(contains(tsan.err, "ThreadSanitizer: data race"));
  CHECK(contains(tsan.err, "a.cu:3:"));
}

TEST_CASE("the atomic version is right and clean") {
  const Scratch scratch;
  scratch.write("a.cu", adder("atomicAdd(v, 5);", "64, 256"));
  for (const std::string command : {"warpbox check a.cu", "warpbox check --tsan a.cu"}) {
    const Outcome outcome = scratch.run(command);
    CHECK(outcome.status == 0);
    CHECK(outcome.out == "81920\n");
    CHECK(outcome.err == "");
  }
}

TEST_CASE("the program owns its arguments, its input and its exit status") {
  const Scratch scratch;
  scratch.write("echo.cu", R"(#include <cstdio>
    int twice(int);
    int main(int count, char** words) {
      for (int i = 0; i < count; i++) printf("[%s]", words[i]);
      return twice(getchar() - '0') + EXTRA;
    })");
  scratch.write("twice.cpp", "int twice(int x) { return 2 * x; }");
  const Outcome outcome =
      scratch.run("warpbox run echo.cu -D EXTRA=1 twice.cpp -std=c++14 -- --seed 'a b' ''", "3");
  CHECK(outcome.out == "[./echo][--seed][a b][]");
  CHECK(outcome.status == 7);
}

TEST_CASE("--json is written when the source does not compile") {
  const Scratch scratch;
  scratch.write("a.cu", "\nint main() { oops; }");
  CHECK(scratch.run("warpbox check a.cu --json r.json").status == kExitCompile);
  const auto finding = read_json(scratch, "r.json")["findings"][0];
  CHECK(finding["kind"] == "compile-error");
  CHECK(finding["sites"][0]["line"] == 2);
}

TEST_CASE("bad usage names its cause and exits 64") {
  const Scratch scratch;
  scratch.write("a.cu", "int main() {}");
  const std::pair<std::string, std::string> cases[] = {
      {"warpbox", "Usage"},
      {"warpbox a.cu", "warpbox check a.cu"},
      {"warpbox chek a.cu", "`chek`"},
      {"warpbox run", "name a .cu file"},
      {"warpbox run none.cu", "none.cu"},
      {"warpbox run .", "cannot read"},
      {"warpbox run a.cu --sed 1", "--sed"},
      {"warpbox run a.cu --seed x", "`x`"},
      {"warpbox run a.cu --gpu voodoo", "voodoo"},
      {"warpbox run a.cu 1024", "after `--`"},
      {"warpbox run a.cu -I", "needs a value"},
      {"warpbox explore a.cu --seeds 0", "--seeds"},
      {"WARPBOX_LLVM=99 warpbox run a.cu", "apt install clang-99"},
      {"WARPBOX_LLVM=new warpbox run a.cu", "WARPBOX_LLVM"},
  };
  for (const auto& bad : cases) {
    const Outcome outcome = scratch.run(bad.first);
    INFO(bad.first, "\n", outcome.err);
    CHECK(outcome.status == kExitUsage);
    CHECK(contains(outcome.err, bad.second));
  }
}

TEST_CASE("explore finds every outcome of a race, and each replays") {
  const Scratch scratch;
  scratch.write("my race.cu", adder(R"(int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i == 0) v[0] += 5;
    if (i == 1917) v[0] += 1;)",
                                    "8, 256"));
  const Outcome explored = scratch.run("warpbox explore 'my race.cu' --seeds 100 --json r.json");
  CHECK(explored.status == 0);
  std::set<std::string> outputs;
  int runs = 0;
  const auto outcomes = read_json(scratch, "r.json")["outcomes"];
  for (const auto& outcome : outcomes) {
    const std::string replay =
        "warpbox run 'my race.cu' --schedule random --seed " + outcome["seed"].dump();
    CHECK(contains(explored.out, "replay: " + replay + "\n"));
    CHECK(scratch.run(replay).out == outcome["stdout"].get<std::string>());
    outputs.insert(outcome["stdout"].get<std::string>());
    runs += outcome["count"].get<int>();
  }
  CHECK(outputs == std::set<std::string>{"1\n", "5\n", "6\n"});
  CHECK(runs == 100);
}

TEST_CASE("explore gives every run the same input") {
  const Scratch scratch;
  scratch.write("a.cu",
                "#include <cstdio>\nint main() { int n; scanf(\"%d\", &n); printf(\"%d!\", n); }");
  const std::string out = scratch.run("warpbox explore a.cu --seeds 4", "42").out;
  CHECK(contains(out, "4 schedules gave 1 outcome\n"));
  CHECK(contains(out, "| 42!"));
}
