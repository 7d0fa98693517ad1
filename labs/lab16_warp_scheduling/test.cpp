#include <warpbox/lab.h>

using namespace warpbox::lab;

namespace {

void check_scale(int n, const Shape& shape) {
  run_trials([&](Trial& trial) {
    std::vector<int> numbers = trial.random(n, -999, 999);
    const int factor = trial.random(2, 99);
    const auto in = trial.input("in", numbers);
    const auto out = trial.output<int>("out", n);

    trial.launch("scale", shape, in, out, factor, n);

    for (int& number : numbers) number *= factor;
    trial.expect(out, numbers);
  });
}

}  // namespace

TEST_CASE("whole batches are scaled") {
  check_scale(16, {1, 1});
  check_scale(2048, {2, 64});
}

TEST_CASE("what is left over is scaled too") {
  check_scale(7, {1, 1});
  check_scale(5, {1, 32});
  check_scale(1001, {3, 32});
  check_scale(3333, {2, 96});
}

TEST_CASE("a lone warp overlaps its loads") { check_scale(8192, {1, 32}); }

TEST_CASE("so does one warp on each SM") { check_scale(20 * 32 * 64, {20, 32}); }
