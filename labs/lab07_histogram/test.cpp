#include <warpbox/lab.h>

using namespace warpbox::lab;

namespace {

constexpr int kLevels = 256;

/// Counts n pixels whose levels lie from `darkest` to `brightest`.
void check_histogram(int n, unsigned char darkest, unsigned char brightest, const Shape& shape) {
  run_trials([&](Trial& trial) {
    const std::vector<unsigned char> image = trial.random(n, darkest, brightest);
    std::vector<int> counts(kLevels, 0);
    const auto pixels = trial.input("pixels", image);
    const auto bins = trial.buffer("bins", counts);

    trial.launch("histogram", shape, pixels, bins, n);

    for (unsigned char level : image) ++counts[level];
    trial.expect(bins, counts);
  });
}

}  // namespace

TEST_CASE("pixels of the same level all count") {
  check_histogram(8, 1, 3, {1, 8});
  check_histogram(8, 1, 3, {8, 1});
  check_histogram(2048, 90, 110, {8, 256});
}

TEST_CASE("black and white have bins too") {
  check_histogram(4, 0, 0, {1, 4});
  check_histogram(4, 255, 255, {1, 4});
  check_histogram(4096, 0, 255, {8, 512});
}

TEST_CASE("spare threads count nothing") {
  check_histogram(5, 1, 3, {1, 32});
  check_histogram(100, 0, 255, {8, 64});
  check_histogram(1001, 0, 255, Shape::covering(1001, 96));
}

TEST_CASE("the threads share the work") { check_histogram(8192, 0, 255, {32, 256}); }
