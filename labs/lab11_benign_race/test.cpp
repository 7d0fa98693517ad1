#include <warpbox/lab.h>

#include <algorithm>
#include <climits>

using namespace warpbox::lab;

namespace {

LaunchStats find_max(Trial& trial, int n, int region_count, const Shape& shape, int low, int high) {
  const std::vector<int> numbers = trial.random(n, low, high);
  const auto values = trial.input("values", numbers);
  const auto regions = trial.buffer("regions", std::vector<int>(region_count, INT_MIN));
  const auto best = trial.buffer<int>("best", {INT_MIN});

  LaunchStats stats = trial.launch("filter_max", shape, values, regions, best, n, region_count);

  trial.expect(best, {*std::max_element(numbers.begin(), numbers.end())});
  return stats;
}

void check_max(int n, int region_count, const Shape& shape, int low, int high) {
  run_trials([&](Trial& trial) { find_max(trial, n, region_count, shape, low, high); });
}

}  // namespace

TEST_CASE("the global maximum is right") {
  check_max(8, 2, {1, 8}, -99, 99);
  check_max(1, 4, {1, 32}, -99, -1);
  check_max(1000, 7, Shape::covering(1000, 96), -99999, -1);
  check_max(4096, 256, {16, 256}, INT_MIN, INT_MAX);
}

// The first threads all find empty regions, so this needs far more threads than the GPU holds.
TEST_CASE("most threads need no atomic") {
  run_trials([](Trial& trial) {
    const int n = 65536;
    const LaunchStats stats = find_max(trial, n, 32, {n / 256, 256}, INT_MIN, INT_MAX);
    trial.require(stats.atomics <= n / 2,
                  std::to_string(n) + " threads made " + std::to_string(stats.atomics) +
                      " atomic calls; a plain filter spares more than half of them the call");
  });
}

TEST_CASE("the race is suppressed, with a reason") { check_max(2048, 32, {8, 256}, -9999, 9999); }

TEST_CASE("the threads share the work") { check_max(8192, 256, {32, 256}, INT_MIN, INT_MAX); }
