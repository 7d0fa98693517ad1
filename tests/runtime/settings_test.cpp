#include "gpu/settings.h"

#include <doctest/doctest.h>

#include "programs.h"

using namespace warpbox;
using namespace warpbox::testing;

TEST_CASE("settings survive being printed and read again") {
  const Scratch scratch;
  Settings settings;
  settings.options = {.gpu = "h200", .seed = UINT64_MAX, .schedule = Schedule::Serial, .l1 = false};
  settings.options.suppressions = {"/a b.supp", "/\\\"$HOME\n"};
  settings.json = scratch.path("it's 보고서.json");
  settings.stats = settings.leaks = true;

  const Settings again = parse_settings(to_string(settings));
  CHECK(again.options.gpu == "h200");
  CHECK(again.options.seed == UINT64_MAX);
  CHECK(again.options.schedule == Schedule::Serial);
  CHECK_FALSE(again.options.l1);
  CHECK(again.options.suppressions == settings.options.suppressions);
  CHECK(again.json == settings.json);
  CHECK(again.options.hot_spots);
  CHECK(again.leaks);
  CHECK(to_string(Settings{}).empty());
}

TEST_CASE("the last of a repeated option counts") {
  CHECK(parse_settings("--check --seed 1 --check\t--seed=\"2\"").options.seed == 2);
}

TEST_CASE("paths become absolute, and a built-in GPU stays a name") {
  CHECK(parse_settings("--gpu mine.toml").options.gpu.starts_with('/'));
  CHECK(parse_settings("--suppressions a").options.suppressions.at(0).starts_with('/'));
  CHECK(parse_settings("--gpu tiny").options.gpu == "tiny");
}

TEST_CASE("bad settings are usage errors") {
  for (const std::string text :
       {"--seed -1", "--seed 18446744073709551616", "--seed 1x", "--seed ''", "--seed", "--jobs 0",
        "--jobs 4294967297", "--max-instructions 0", "--schedule fast", "--see 1", "stray",
        "--gpu 'open", "--json --stats", "--json /", "--json /missing/a.json", "--json /tmp/a.cu",
        "--json /tmp/same --sarif /tmp/same"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(parse_settings(text), UsageError);
  }
}

TEST_CASE("reading settings leaves an existing report alone") {
  const Scratch scratch;
  parse_settings("--json " + scratch.write("old.json", "kept"));
  CHECK(scratch.read("old.json") == "kept");
}
