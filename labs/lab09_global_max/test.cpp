#include <warpbox/lab.h>

#include <algorithm>
#include <climits>

using namespace warpbox::lab;

namespace {

/// Searches n values that lie from `low` to `high`.
void check_search(int n, int low, int high, const Shape& shape) {
  run_trials([&](Trial& trial) {
    const std::vector<int> numbers = trial.random(n, low, high);
    const auto values = trial.input("values", numbers);
    const auto minimum = trial.output<int>("minimum", 1);
    const auto maximum = trial.output<int>("maximum", 1);

    trial.launch("start_search", {1, 1}, minimum, maximum);
    trial.launch("search", shape, values, minimum, maximum, n);

    trial.expect(minimum, {*std::min_element(numbers.begin(), numbers.end())});
    trial.expect(maximum, {*std::max_element(numbers.begin(), numbers.end())});
  });
}

}  // namespace

TEST_CASE("no thread overwrites a better value") {
  check_search(64, -999, 999, {2, 32});
  check_search(2048, -999'999, 999'999, {8, 256});
}

TEST_CASE("all the values may be negative, or positive, or huge") {
  check_search(4, -99, -1, {1, 4});
  check_search(4, 1, 99, {1, 4});
  check_search(4, INT_MIN, INT_MIN, {1, 4});
  check_search(4, INT_MAX, INT_MAX, {1, 4});
  check_search(256, INT_MIN, INT_MAX, {4, 64});
}

TEST_CASE("spare threads offer no value") {
  check_search(1, -99, -1, {1, 32});
  check_search(100, 1, 9999, {8, 64});
  check_search(1000, -999'999, -1, Shape::covering(1000, 96));
}

TEST_CASE("the threads share the work") { check_search(4096, -999'999, 999'999, {16, 256}); }
