#include <warpbox/lab.h>

#include <algorithm>
#include <climits>

using namespace warpbox::lab;

namespace {

void check_max(int n, int region_count, const Shape& shape, int low, int high) {
  run_trials([&](Trial& trial) {
    const std::vector<int> numbers = trial.random(n, low, high);
    const auto values = trial.input("values", numbers);
    const auto regions = trial.buffer("regions", std::vector<int>(region_count, INT_MIN));
    const auto best = trial.buffer<int>("best", {INT_MIN});

    trial.launch("two_level_max", shape, values, regions, best, n, region_count);

    trial.expect(best, {*std::max_element(numbers.begin(), numbers.end())});
  });
}

}  // namespace

TEST_CASE("the maximum is right for any number of regions") {
  check_max(8, 2, {1, 8}, -99, 99);
  check_max(64, 1, {2, 32}, -9999, 9999);
  check_max(2048, 7, {8, 256}, INT_MIN, INT_MAX);
  check_max(256, 1000, {4, 64}, -9999, 9999);
}

TEST_CASE("negative values and spare threads do no harm") {
  check_max(1, 4, {1, 32}, -99, -1);
  check_max(1000, 32, Shape::covering(1000, 96), -99999, -1);
}

TEST_CASE("the regions shorten the queue") { check_max(65536, 1024, {256, 256}, INT_MIN, INT_MAX); }
