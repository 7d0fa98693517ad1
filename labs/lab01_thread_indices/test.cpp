#include <warpbox/lab.h>

using namespace warpbox::lab;

namespace {

void check_sums(int n, const Shape& shape) {
  run_trials([&](Trial& trial) {
    const std::vector<int> left = trial.random(n, 1, 999);
    const std::vector<int> right = trial.random(n, 1, 999);
    const auto a = trial.input("a", left);
    const auto b = trial.input("b", right);
    const auto sum = trial.output<int>("sum", n);

    trial.launch("add_arrays", shape, a, b, sum, n);

    std::vector<int> expected(n);
    for (int i = 0; i < n; ++i) expected[i] = left[i] + right[i];
    trial.expect(sum, expected);
  });
}

}  // namespace

TEST_CASE("each block has elements of its own") {
  check_sums(8, {2, 4});
  check_sums(1024, {4, 256});
}

TEST_CASE("any block size works") {
  check_sums(5, {5, 1});
  check_sums(144, {3, 48});
  check_sums(2048, {2, 1024});
}

TEST_CASE("spare threads do nothing") {
  check_sums(1, {1, 32});
  check_sums(10, {3, 4});
  check_sums(100, {8, 64});
  check_sums(1000, {4, 256});
}

TEST_CASE("the threads share the work") { check_sums(8192, {32, 256}); }
