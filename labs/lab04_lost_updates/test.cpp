#include <warpbox/lab.h>

using namespace warpbox::lab;

namespace {

void check_sum(int n, const Shape& shape) {
  run_trials([&](Trial& trial) {
    const std::vector<int> numbers = trial.random(n, -1000, 1000);
    int sum = trial.random(1, 1000);
    const auto values = trial.input("values", numbers);
    const auto total = trial.buffer<int>("total", {sum});

    trial.launch("add_all", shape, values, total, n);

    for (int number : numbers) sum += number;
    trial.expect(total, {sum});
  });
}

}  // namespace

// The smallest input comes first: the student sees the first one that fails.
TEST_CASE("one warp loses no update") {
  check_sum(2, {1, 2});
  check_sum(32, {1, 32});
}

TEST_CASE("many blocks lose no update") {
  check_sum(4, {4, 1});
  check_sum(4096, {16, 256});
}

TEST_CASE("spare threads add nothing") {
  check_sum(5, {1, 32});
  check_sum(1000, Shape::covering(1000, 96));
  check_sum(100, {8, 64});
}

TEST_CASE("the threads share the work") { check_sum(8192, {32, 256}); }
