// The machine's quick data structures, each against the obvious way to do the same.
#include <doctest/doctest.h>

#include <set>

#include "machine/host/divisor.h"
#include "machine/schedule/random.h"
#include "machine/timing/wake_queue.h"

using namespace warpbox::machine;

TEST_CASE("dividing by multiplying gives the quotient and the remainder") {
  Random random{3};
  for (int round = 0; round < 50000; ++round) {
    const auto by = static_cast<std::uint32_t>(1 + random.delay(31));
    const std::uint64_t anywhere = random.next() >> random.below(64);
    // Next to a multiple is where an estimate goes wrong.
    for (const std::uint64_t number : {anywhere, anywhere / by * by, anywhere / by * by - 1}) {
      const Divisor::Result result = Divisor(by).divide(number);
      REQUIRE(std::pair(result.quotient, result.remainder) == std::pair(number / by, number % by));
    }
  }
}

TEST_CASE("a wake queue always has the earliest warp in front, and the lowest slot in a tie") {
  Random random{5};
  WakeQueue queue;
  std::set<std::uint64_t> sorted;
  std::array<std::optional<Wakeup>, 64> queued;
  for (std::uint64_t round = 0; round < 50000; ++round) {
    const auto slot = static_cast<std::uint32_t>(random.below(queued.size()));
    const bool filling = round / 1000 % 2 == 0;  // So that it is by turns full and empty.
    std::optional<Wakeup>& entry = queued[slot];
    if (!entry && (filling || random.one_in(100))) {
      entry = Wakeup::at(round / 8 + random.delay(9), slot);
      queue.insert(*entry);
      sorted.insert(entry->packed);
    } else if (entry && (!filling || random.one_in(100))) {
      queue.erase(*entry);
      sorted.erase(entry->packed);
      entry.reset();
    }
    REQUIRE(queue.front().packed == (sorted.empty() ? Wakeup{}.packed : *sorted.begin()));
  }
}
