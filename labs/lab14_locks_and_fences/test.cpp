#include <warpbox/lab.h>

#include <algorithm>

using namespace warpbox::lab;

namespace {

void check_list(int n, const Shape& shape) {
  run_trials([&](Trial& trial) {
    std::vector<int> numbers = trial.random(n, 1, 999);
    const auto values = trial.input("values", numbers);
    const auto sorted = trial.buffer("sorted", std::vector<int>(n));
    const auto size = trial.buffer<int>("size", {0});
    const auto mutex = trial.buffer<int>("mutex", {0});

    const LaunchStats stats = trial.launch("insert_all", shape, values, sorted, size, mutex, n);

    std::sort(numbers.begin(), numbers.end());
    trial.expect(size, {n});
    trial.expect(sorted, numbers);
    trial.expect(mutex, {0});
    // A lock lets one thread work at a time, so no cycle budget could tell it from one thread.
    trial.require(stats.atomics >= numbers.size(),
                  "each thread must take the lock itself, but there were fewer atomic calls (" +
                      std::to_string(stats.atomics) + ") than values");
  });
}

}  // namespace

TEST_CASE("the lanes of a warp take turns") {
  check_list(2, {1, 2});
  check_list(20, {1, 32});
}

TEST_CASE("blocks on different SMs see each other's work") {
  check_list(4, {4, 1});
  check_list(48, {48, 1});
}

TEST_CASE("warps and blocks contend at once") { check_list(100, {3, 40}); }
