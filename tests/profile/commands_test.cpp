#include <doctest/doctest.h>

#include "support/process.h"

using namespace warpbox::testing;

TEST_CASE("`gpus` derives the headline figures") {
  const Outcome gpus = Scratch().run("warpbox gpus");
  CHECK(gpus.status == 0);
  for (const char* figure : {"gtx1080", "h200", "tiny", "40,960", "8.2 TFLOPS", "0.73 ns"}) {
    CHECK(contains(gpus.out, figure));
  }
}

TEST_CASE("a profile that `gpus --show` prints can be edited and used") {
  const Outcome edited = Scratch().run(
      "warpbox gpus --show gtx1080 | sed 's/^sms = 20/sms = 3/' > my.toml && warpbox gpus my.toml");
  CHECK(edited.status == 0);
  CHECK(contains(edited.out, "resident threads      6,144\n"));
}

TEST_CASE("`occupancy` names the limit, as text and as JSON") {
  const Scratch scratch;
  const std::string command = "warpbox occupancy --threads 256 --registers 40 --shared 20000";
  const std::string json = R"({"blocks_per_sm": 4, "limited_by": "shared", )";
  CHECK(scratch.run(command + " --json o.json")
            .out.starts_with("4 blocks per SM on gtx1080, limited by shared\n"));
  CHECK(scratch.read("o.json").starts_with(json));
  CHECK(scratch.run(command + " --json --gpu gtx1080").out == scratch.read("o.json"));
  CHECK(contains(scratch.run("warpbox occupancy --threads 2000").out, "at most 1024 threads"));
}

TEST_CASE("bad usage of `gpus` and `occupancy` exits with 64") {
  const Scratch scratch;
  for (const std::string arguments :
       {"gpus gtx9", "gpus --show", "gpus --all", "occupancy", "occupancy --threads 0",
        "occupancy --threads=-1", "occupancy --threads 32 --shared 4k", "occupancy --threads 32 64",
        "occupancy --threads 32 --gpu none.toml", "occupancy --threads 32 --json no/o.json"}) {
    CAPTURE(arguments);
    const Outcome outcome = scratch.run("warpbox " + arguments);
    CHECK(outcome.status == 64);
    CHECK(outcome.out.empty());
  }
}
