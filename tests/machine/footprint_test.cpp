#include "machine/memory/footprint.h"

#include <doctest/doctest.h>

#include <map>

#include "machine/schedule/random.h"

using namespace warpbox::machine;

namespace {

// Regular, nearly regular, scattered or wildly apart.
std::array<std::uint64_t, kWarpSize> random_addresses(Random& random, std::uint32_t bytes) {
  const std::uint64_t base = random.next() / bytes * bytes,
                      stride = bytes * random.delay(random.one_in(8) ? 34 : 2);
  const std::uint64_t noise = random.one_in(2) ? 0 : random.delay(random.one_in(8) ? 40 : 8);
  std::array<std::uint64_t, kWarpSize> row{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    row[lane] =
        base + lane * stride - bytes * random.below(noise + 1) + (random.one_in(500) ? 1 : 0);
  }
  return row;
}

LaneMask random_lanes(Random& random) {
  const auto lanes = static_cast<LaneMask>(
      random.one_in(2) ? random.next() : kAllLanes >> random.below(32) << random.below(4));
  return lanes != 0 ? lanes : 1;
}

}  // namespace

TEST_CASE(
    "the vector and the plain measurement of a footprint agree, and coalescing loses no lane") {
  Random random{7};
  for (int round = 0; round < 20000; ++round) {
    const std::uint32_t bytes = 1U << random.below(5);
    const auto row = random_addresses(random, bytes);
    const Addresses addresses{row.data(), bytes * random.below(9),
                              random.one_in(4) ? 0xffffffff : ~0ULL >> 2};
    const LaneMask lanes = random_lanes(random);
    Footprint fast, plain;
    measure(addresses, lanes, bytes, fast);
    measure_plainly(addresses, lanes, bytes, plain);
    const auto all = [](const Footprint& f) {
      return std::tie(f.anchor, f.delta, f.lowest, f.highest, f.regular, f.aligned, f.too_wide);
    };
    REQUIRE(all(fast) == all(plain));
    if (fast.too_wide || !fast.aligned) continue;

    std::map<std::uint64_t, std::pair<LaneMask, unsigned>> expected, got;
    for (const unsigned lane : EachLane{lanes}) {
      expected[addresses.at(lane) / kLineBytes].first |= 1U << lane;
      expected[addresses.at(lane) / kLineBytes].second |=
          1U << addresses.at(lane) % kLineBytes / kSectorBytes;
    }
    LineAccesses lines;
    coalesce(fast, 0, lines);
    for (const LineAccess& line : lines) got[line.line] = {line.lanes, line.sectors};
    REQUIRE(lines.count == expected.size());
    REQUIRE(got == expected);
  }
}
