#include <warpbox/lab.h>

using namespace warpbox::lab;

namespace {

/// No sum of 1024 such values overflows an `int`, and a `float` holds few of the sums.
constexpr int kLargest = 2'000'000;

void check_totals(Trial& trial, int n, const Shape& shape, int low = 1, int high = kLargest) {
  const std::vector<int> numbers = trial.random(n, low, high);
  const auto in = trial.input("in", numbers);
  const auto out = trial.buffer("out", std::vector<int>(n, -1));

  trial.launch("running_totals", shape, in, out, n);

  std::vector<int> totals = numbers;
  for (int i = 0; i < n; ++i) {
    if (i % shape.block.x != 0) totals[i] += totals[i - 1];
  }
  trial.expect(out, totals);
}

/// One round of grain.cuh.
unsigned stirred(unsigned x, std::size_t colour) {
  if (colour == 0) return (x ^ (x >> 7)) * 5 + (x >> 19 ^ x << 4);
  if (colour == 1) return (x * 9 + 1) ^ ((x >> 11) - (x << 6 | x >> 26));
  return ((x << 13 ^ x) + 7) ^ (x >> 5 & ~(x << 2));
}

LaunchStats check_grain(Trial& trial, int count, const Shape& shape, int rounds) {
  std::vector<unsigned> words = trial.random<unsigned>(3 * count, 0, ~0U);
  const auto image = trial.buffer("image", words);

  LaunchStats stats = trial.launch("add_grain", shape, image, count, rounds);

  for (std::size_t i = 0; i < words.size(); ++i) {
    for (int round = 0; round < rounds; ++round) words[i] = stirred(words[i], i % 3);
  }
  trial.expect(image, words);
  return stats;
}

}  // namespace

// The smallest input comes first: the student sees the first one that fails.
TEST_CASE("the totals are right in blocks of any size") {
  for (const int threads : {1, 2, 3, 33, 64, 96}) {
    run_trials([&](Trial& trial) { check_totals(trial, 2 * threads, {2, threads}, 1, 9); });
  }
  // The last block is partly spare, or all of it.
  run_trials([](Trial& trial) { check_totals(trial, 1, {2, 32}); });
  run_trials([](Trial& trial) { check_totals(trial, 299, {4, 100}, -kLargest, kLargest); });
  for (const int threads : {257, 513, 1024}) {
    run_untimed_trial([&](Trial& trial) { check_totals(trial, threads + 7, {2, threads}); });
  }
}

TEST_CASE("the threads share the additions") {
  run_trials([](Trial& trial) { check_totals(trial, 1984, {2, 992}); });
  run_untimed_trial([](Trial& trial) { check_totals(trial, 1984, {2, 992}, -kLargest, -1); });
}

TEST_CASE("the lanes of a warp stay together") {
  run_untimed_trial([](Trial& trial) { check_grain(trial, 1, {1, 96}, 1); });
  run_untimed_trial([](Trial& trial) { check_grain(trial, 33, {2, 96}, 2); });
  run_untimed_trial([](Trial& trial) { check_grain(trial, 64, {2, 192}, 0); });
  run_untimed_trial([](Trial& trial) { check_grain(trial, 191, {2, 288}, 7); });
  run_untimed_trial([](Trial& trial) { check_grain(trial, 640, {2, 960}, 3); });
  run_trials([](Trial& trial) {
    const LaunchStats stats = check_grain(trial, 384, {6, 192}, trial.random(60, 70));
    const std::uint64_t lanes = stats.thread_instructions / stats.warp_instructions;
    trial.require(lanes >= 24, "on average " + std::to_string(lanes) +
                                   " of a warp's 32 lanes were active, but at least 24 must be\n"
                                   "`warpbox run --stats` shows the lines at which they part");
  });
}

TEST_CASE("no warp works on colours that it throws away") {
  run_trials([](Trial& trial) { check_grain(trial, 2304, {36, 192}, 64); });
}
