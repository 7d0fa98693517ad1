#include <warpbox/lab.h>

using namespace warpbox::lab;

namespace {

constexpr int kThreads = 256, kWindow = 64;

void check_sums(int n) {
  run_trials([&](Trial& trial) {
    const std::vector<int> numbers = trial.random(n, -99, 99);
    const auto values = trial.input("values", numbers);
    const auto sums = trial.output<int>("sums", n);

    trial.launch("window_sums", Shape::covering(n, kThreads), values, sums, n);

    std::vector<int> expected(n);
    for (int i = 0; i < n; ++i) {
      for (int k = i; k < i + kWindow && k < n; ++k) expected[i] += numbers[k];
    }
    trial.expect(sums, expected);
  });
}

}  // namespace

TEST_CASE("the sums stay right") {
  check_sums(5);
  check_sums(256);
  check_sums(1000);
}

TEST_CASE("three blocks fit on an SM") { check_sums(1024); }

TEST_CASE("eight blocks fill an SM") { check_sums(1024); }
