#include <warpbox/lab.h>

#include <algorithm>
#include <climits>

using namespace warpbox::lab;

namespace {

void check_histogram(int n, const Shape& shape) {
  run_trials([&](Trial& trial) {
    std::vector<unsigned char> levels = trial.random<unsigned char>(n, 0, 255);
    levels.back() = 255;
    std::vector<int> counts = trial.random(256, 0, 9);
    const auto pixels = trial.input("pixels", levels);
    const auto bins = trial.buffer("bins", counts);

    trial.launch("histogram", shape, pixels, bins, n);

    for (unsigned char level : levels) ++counts[level];
    trial.expect(bins, counts);
  });
}

void check_max(int n, const Shape& shape, int low, int high) {
  run_trials([&](Trial& trial) {
    const std::vector<int> numbers = trial.random(n, low, high);
    const auto values = trial.input("values", numbers);
    const auto best = trial.buffer<int>("best", {INT_MIN});

    trial.launch("maximum", shape, values, best, n);

    trial.expect(best, {*std::max_element(numbers.begin(), numbers.end())});
  });
}

}  // namespace

TEST_CASE("the histogram counts every pixel once") {
  check_histogram(256, {1, 256});
  check_histogram(5, {2, 64});
  check_histogram(5000, {3, 96});
  check_histogram(3000, {2, 1024});
}

TEST_CASE("the maximum is right") {
  check_max(64, {1, 64}, -999, 999);
  check_max(5, {3, 32}, -99, -1);
  check_max(1000, Shape::covering(1000, 96), -99999, -1);
  check_max(4000, Shape::covering(4000, 1024), INT_MIN, INT_MAX);
}

TEST_CASE("each block collects its own histogram") { check_histogram(131072, {40, 256}); }

TEST_CASE("each block finds its own maximum") { check_max(65536, {256, 256}, INT_MIN, INT_MAX); }
