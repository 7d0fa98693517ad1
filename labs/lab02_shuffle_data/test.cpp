#include <warpbox/lab.h>

using namespace warpbox::lab;

namespace {

/// Fetches n values from an array of `places`. Indices repeat, unless those two are equal.
void check_gather(int n, int places, const Shape& shape) {
  run_trials([&](Trial& trial) {
    const std::vector<int> values = trial.random(places, 100, 999);
    const std::vector<int> from =
        n == places ? trial.permutation(n) : trial.random(n, 0, places - 1);
    const auto in = trial.input("in", values);
    const auto index = trial.input("index", from);
    const auto out = trial.output<int>("out", n);

    trial.launch("gather", shape, in, index, out, n);

    std::vector<int> expected(n);
    for (int i = 0; i < n; ++i) expected[i] = values[from[i]];
    trial.expect(out, expected);
  });
}

/// Sends n values to distinct elements of an array of `places`.
void check_scatter(int n, int places, const Shape& shape) {
  run_trials([&](Trial& trial) {
    const std::vector<int> values = trial.random(n, 100, 999);
    std::vector<int> to = trial.permutation(places);
    to.resize(n);
    std::vector<int> expected = trial.random(places, -9, -1);
    const auto in = trial.input("in", values);
    const auto index = trial.input("index", to);
    const auto out = trial.buffer("out", expected);

    trial.launch("scatter", shape, in, index, out, n);

    for (int i = 0; i < n; ++i) expected[to[i]] = values[i];
    trial.expect(out, expected);
  });
}

}  // namespace

TEST_CASE("gather fetches each value from its index") {
  check_gather(6, 6, {1, 6});
  check_gather(8, 3, {2, 4});
  check_gather(512, 2000, {8, 64});
}

TEST_CASE("scatter sends each value to its index") {
  check_scatter(6, 6, {1, 6});
  check_scatter(4, 8, {2, 2});
  check_scatter(512, 2000, {8, 64});
}

TEST_CASE("spare threads move nothing") {
  check_gather(5, 5, {2, 4});
  check_scatter(5, 5, {2, 4});
  check_gather(1000, 1000, Shape::covering(1000, 96));
  check_scatter(1000, 1000, Shape::covering(1000, 96));
}

TEST_CASE("the threads share the work") {
  check_gather(8192, 8192, {32, 256});
  check_scatter(8192, 8192, {32, 256});
}
