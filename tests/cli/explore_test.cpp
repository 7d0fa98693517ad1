// explore --all and --order, as a user calls them.
#include <doctest/doctest.h>

#include <nlohmann/json.hpp>
#include <set>

#include "support/process.h"

using namespace warpbox;
using namespace warpbox::testing;

namespace {

/// Its first argument says what it does, and the next two give the launch's shape.
constexpr const char* kShowcase = R"(#include <cstdio>
#include <cstdlib>
#include <string>
__global__ void add(int* v) { v[0] += 5; }
__global__ void add_floats(float* v) { atomicAdd(v, blockIdx.x == 0 ? 1.0f : 4e-8f); }
__global__ void race_floats(float* v) { v[0] += blockIdx.x == 0 ? 1.0f : 4e-7f; }
__global__ void stop(int* v) { if (blockIdx.x == 0) *v = 1; else __trap(); }
__global__ void greet() { printf("%d", blockIdx.x); }
int main(int, char** argv) {
  const std::string what = argv[1];
  const int blocks = atoi(argv[2]), threads = atoi(argv[3]);
  int* v;
  cudaMallocManaged(&v, sizeof *v);
  *v = 0;
  if (what == "input") fscanf(fopen("/dev/stdin", "r"), "%d", v);
  if (what == "add" || what == "twice" || what == "input") add<<<blocks, threads>>>(v);
  if (what == "twice") add<<<blocks, threads>>>(v);
  if (what == "floats") add_floats<<<blocks, threads>>>((float*)v);
  if (what == "racy-floats") race_floats<<<blocks, threads>>>((float*)v);
  if (what == "stop") stop<<<blocks, threads>>>(v);
  cudaStream_t streams[2];
  for (int i = 0; i < 2; ++i) {
    cudaStreamCreate(&streams[i]);
    if (what == "streams" || (what == "stream" && i == 0)) greet<<<blocks, threads, 0, streams[i]>>>();
  }
  if (what == "greet") greet<<<blocks, threads>>>();
  cudaDeviceSynchronize();
  what.find("floats") != what.npos ? printf("%.7f", *(float*)v) : printf("%d", *v);
})";

using Outputs = std::set<std::string>;

struct Showcase : Scratch {
  Showcase() { write("a.cu", kShowcase); }

  Outcome explore(const std::string& options, const std::string& arguments) const {
    return run("warpbox explore a.cu --json all.json " + options + " -- " + arguments);
  }
  nlohmann::json json() const { return nlohmann::json::parse(read("all.json")); }

  /// Of the last exploration, each as its replay prints it.
  Outputs replayed(const std::string& arguments) const {
    const nlohmann::json all = json();
    Outputs outputs;
    for (const auto& outcome : all["outcomes"]) {
      std::string command = "warpbox run a.cu";
      for (const std::string word : outcome["replay"]) command += " " + shell_word(word);
      const std::string output = run(command.append(" -- ").append(arguments)).out;
      CHECK(output == outcome["stdout"].get<std::string>());
      outputs.insert(output);
    }
    return outputs;
  }
};

}  // namespace

TEST_CASE("explore --all lists every outcome with a story, and each replays") {
  const Showcase showcase;
  const Outcome explored = showcase.explore("--all", "add 3 1");
  CHECK(explored.status == 0);
  CHECK(explored.out.starts_with("3 outcomes, and there are no others\n"));
  CHECK(contains(explored.out, "line 4: writes 5 to v[0], over a 10 that it never saw"));
  CHECK(showcase.json()["complete"] == true);
  CHECK(showcase.replayed("add 3 1") == Outputs{"5", "10", "15"});
}

TEST_CASE("explore --all follows each end of one launch into the next") {
  const Showcase showcase;
  showcase.explore("--all", "twice 1 2");
  CHECK(showcase.replayed("twice 1 2") == Outputs{"10", "15", "20"});
}

TEST_CASE("the order in which threads print makes outcomes too") {
  const Showcase showcase;
  showcase.explore("--all", "greet 2 1");
  CHECK(showcase.replayed("greet 2 1") == Outputs{"010", "100"});
}

TEST_CASE("managed memory shows which writes came before a trap") {
  const Showcase showcase;
  showcase.explore("--all", "stop 2 1");
  CHECK(showcase.replayed("stop 2 1") == Outputs{"0", "1"});
}

TEST_CASE("a search is incomplete if streams overlap, and not just because there are some") {
  const Showcase showcase;
  CHECK(contains(showcase.explore("--all", "streams 1 1").out, "different streams can overlap"));
  CHECK(contains(showcase.explore("--all", "stream 1 1").out, "there are no others"));
}

TEST_CASE("a search that a limit cuts short names the limit, and is not complete") {
  const Showcase showcase;
  for (const std::string limit : {"--max-steps 50000", "--max-runs 2"}) {
    const Outcome explored = showcase.explore("--all " + limit, "add 1 6");
    CHECK(contains(explored.out, "the search is incomplete"));
    CHECK(contains(explored.out, "(" + limit.substr(0, limit.find(' ')) + ")"));
    CHECK(showcase.json()["complete"] == false);
    CHECK(!showcase.replayed("add 1 6").empty());
  }
  showcase.explore("--seeds 3", "add 1 1");
  CHECK(showcase.json()["complete"] == false);
}

TEST_CASE("explore blames the order of float additions only where there is no race") {
  const Showcase showcase;
  for (const char* how : {"--all", "--seeds 40"}) {
    CHECK(
        contains(showcase.explore(how, "floats 3 1").out, "only by the order of float additions"));
    CHECK(showcase.json()["float_order"] == true);
    showcase.explore(how, "racy-floats 3 1");
    CHECK(showcase.json()["outcomes"].size() > 1);
    CHECK(showcase.json()["float_order"] == false);
  }
}

TEST_CASE("a program that opens /dev/stdin gets explore's input in every run") {
  const Showcase showcase;
  for (const std::string how : {"--all", "--seeds 4"}) {
    const Outcome explored =
        showcase.run("echo 100 | warpbox explore a.cu " + how + " -- input 1 1");
    CHECK(contains(explored.out, "1 outcome"));
    CHECK(contains(explored.out, "| 105\n"));
  }
}

TEST_CASE("--order plays a large launch, and the checkers and reports follow it") {
  const Showcase showcase;
  const auto play = [&](const std::string& command) {
    return showcase.run("warpbox " + command + " a.cu -- add 8 256");
  };
  CHECK(play("run --order 0,0,1917,1917").out == "10240");
  const Outcome lost = play("run --order 0,1917,0,1917 --stats --html page.html");
  CHECK(lost.out == "10235");
  CHECK(contains(lost.err, "4. thread 1917, line 4: writes 5 to v[0], over a 5 that it never saw"));
  CHECK(contains(play("check --order 0,1917,0,1917").err, "1 update was lost"));
  CHECK(contains(play("check --tsan --order 0,0").err, "ThreadSanitizer: data race"));
}

TEST_CASE("options that do not go with a search or an order are refused") {
  const Showcase showcase;
  const std::pair<const char*, const char*> refusals[] = {
      {"explore --all --seeds 5", "--seeds"},
      {"explore --max-steps 5", "--all"},
      {"run --order 0,x", "entry 2 is `x`"},
      {"run --order 0 --lockstep", "--lockstep"},
      {"run --order 0,2", "are 0 to 1"}};
  for (const auto& [command, cause] : refusals) {
    const Outcome refused = showcase.run(std::string("warpbox ") + command + " a.cu -- add 2 1");
    INFO(refused.err);
    CHECK(refused.status == kExitUsage);
    CHECK(contains(refused.err, cause));
  }
}
