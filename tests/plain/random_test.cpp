// Holds the search to one with no reduction, and the timed machine to both, on random programs.
#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <set>

#include "plain/by_hand/run_in_order.h"
#include "plain/search/search.h"
#include "random_program.h"
#include "support/rig.h"
#include "support/sanitized.h"

using namespace warpbox;
using namespace warpbox::testing;

namespace {

using Ends = std::set<std::string>;

std::string end_of(const Rig& rig, const machine::RunResult& result) {
  return result.hung() ? "hangs" : fmt::format("{}", rig.values);
}

plain::Setup setup_of(Rig& rig) {
  return {.launch = rig.launch, .program = rig.program, .memory = rig.gpu.memory()};
}

/// What the orders that a search gives come to. Nothing if it is too long.
std::optional<Ends> search(Rig& rig, plain::Reduction reduction) {
  std::ranges::fill(rig.values, 0);
  rig.launch.block_slots = rig.launch.config.grid.volume();
  const LaunchEnds found = plain::find_ends(setup_of(rig), {.max_steps = 3'000'000}, reduction);
  if (found.gap != SearchGap::None) return std::nullopt;
  Ends ends;
  for (const LaunchEnd& end : found.ends) {
    std::ranges::fill(rig.values, 0);
    rig.launch.config.order = end.order;
    INFO("order ", end.order);
    CHECK(ends.insert(end_of(rig, plain::run_in_order(setup_of(rig), {}))).second);
  }
  rig.launch.config.order = {};
  return ends;
}

std::string listed(const Ends& ends) { return fmt::format("{}", fmt::join(ends, "\n")); }

}  // namespace

TEST_CASE("the search misses no end of a random program, and the timed machine has no other") {
  const char* wanted = std::getenv("WARPBOX_RANDOM_PROGRAMS");
  const std::uint64_t programs = wanted != nullptr ? std::stoull(wanted) : kSanitized ? 300 : 2000;
  std::uint64_t compared = 0, with_choice = 0, hanging = 0;
  for (std::uint64_t seed = 1; seed <= programs; ++seed) {
    const RandomProgram program = random_program(seed);
    INFO("seed ", seed, "\n", program.ptx);
    const Module module = Module::from_ptx({program.ptx});
    Rig rig(module.kernel("k"), program.config, Schedule::Random);
    const std::optional<Ends> ends = search(rig, plain::Reduction::On);
    if (!ends) continue;
    with_choice += ends->size() > 2;
    hanging += ends->count("hangs");

    if (const std::optional<Ends> all = search(rig, plain::Reduction::Off)) {
      ++compared;
      CHECK(listed(*ends) == listed(*all));
    }
    // Each launch has a number, and so a schedule, of its own.
    Rig timed(module.kernel("k"), program.config, Schedule::Random);
    for (std::uint32_t number = 0; number < (ends->contains("hangs") ? 2 : 24); ++number) {
      std::ranges::fill(timed.values, 0);
      const std::string end =
          end_of(timed, timed.gpu.run(timed.program, timed.launch, {.number = number}));
      CHECK_MESSAGE(ends->contains(end), end, " is not among\n", listed(*ends));
    }
  }
  CHECK(compared > programs * 9 / 10);
  CHECK(with_choice > programs / 3);
  CHECK(hanging > programs / 50);
}
