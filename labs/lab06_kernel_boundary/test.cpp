#include <warpbox/lab.h>

using namespace warpbox::lab;

namespace {

void check_rotation(int n, const Shape& shape) {
  run_trials([&](Trial& trial) {
    const std::vector<int> values = trial.random(n, 100, 999);
    const int shift = trial.random(1, n - 1);
    const auto data = trial.buffer("data", values);
    const auto scratch = trial.buffer("scratch", std::vector<int>(n, 0));

    trial.launch("first_step", shape, data, scratch, shift, n);
    trial.launch("second_step", shape, data, scratch, shift, n);

    std::vector<int> expected(n);
    for (int i = 0; i < n; ++i) expected[i] = values[(i + shift) % n];
    trial.expect(data, expected);
  });
}

}  // namespace

TEST_CASE("values cross from block to block") {
  check_rotation(8, {2, 4});
  check_rotation(1024, {8, 128});
}

// An SM holds at most 32 blocks, so 20 SMs hold 640.
TEST_CASE("the grid may have more blocks than fit at once") { check_rotation(2800, {700, 4}); }

TEST_CASE("spare threads move nothing") {
  check_rotation(5, {2, 4});
  check_rotation(100, {8, 64});
  check_rotation(1000, Shape::covering(1000, 96));
}

TEST_CASE("the threads share the work") { check_rotation(8192, {32, 256}); }
