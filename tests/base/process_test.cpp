#include "base/process.h"

#include <doctest/doctest.h>
#include <sched.h>

using namespace warpbox;

TEST_CASE("only the cores that the process may use are counted") {
  cpu_set_t all, one;
  REQUIRE(sched_getaffinity(0, sizeof all, &all) == 0);
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
  CHECK(base::core_count() == 1);
  sched_setaffinity(0, sizeof all, &all);
  CHECK(base::core_count() == CPU_COUNT(&all));
}

TEST_CASE("a variable that is not set reads as empty") {
  setenv("WARPBOX_SOME_VARIABLE", "a b", 1);
  CHECK(base::environment("WARPBOX_SOME_VARIABLE") == "a b");
  unsetenv("WARPBOX_SOME_VARIABLE");
  CHECK(base::environment("WARPBOX_SOME_VARIABLE").empty());
}
