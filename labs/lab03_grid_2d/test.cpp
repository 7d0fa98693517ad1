#include <warpbox/lab.h>

using namespace warpbox::lab;

namespace {

LaunchStats add_one(Trial& trial, int rows, int columns, Dim3 threads) {
  std::vector<int> values = trial.random(static_cast<std::size_t>(rows) * columns, 10, 99);
  const auto matrix = trial.buffer("matrix", values);
  const Dim3 blocks{(columns - 1) / threads.x + 1, (rows - 1) / threads.y + 1};

  LaunchStats stats = trial.launch("add_one", {blocks, threads}, matrix, rows, columns);

  for (int& value : values) ++value;
  trial.expect(matrix, values);
  return stats;
}

void check_matrix(int rows, int columns, Dim3 threads) {
  run_trials([&](Trial& trial) { add_one(trial, rows, columns, threads); });
}

}  // namespace

TEST_CASE("every element of a square matrix grows by 1") {
  check_matrix(2, 2, {2, 2});
  check_matrix(4, 4, {2, 2});
  check_matrix(32, 32, {16, 16});
}

TEST_CASE("wide and tall matrices work") {
  check_matrix(2, 4, {2, 2});
  check_matrix(4, 2, {2, 2});
  check_matrix(24, 64, {32, 8});
  check_matrix(64, 8, {4, 16});
}

TEST_CASE("spare rows and columns of threads do nothing") {
  check_matrix(2, 3, {2, 2});
  check_matrix(3, 2, {2, 2});
  check_matrix(1, 1, {16, 16});
  check_matrix(37, 1, {8, 8});
  check_matrix(21, 45, {32, 8});
}

TEST_CASE("the threads share the work") { check_matrix(128, 128, {32, 8}); }

TEST_CASE("a warp's accesses are coalesced") {
  run_trials([](Trial& trial) {
    constexpr int kSide = 64;
    // Each sector of 8 elements has to be read once and written once.
    constexpr std::uint64_t kFewest = 2 * kSide * kSide / 8;
    const LaunchStats stats = add_one(trial, kSide, kSide, {32, 8});
    trial.require(stats.sectors <= 2 * kFewest,
                  "the warps touched " + std::to_string(stats.sectors) + " sectors where " +
                      std::to_string(kFewest) +
                      " would do: give threads that are neighbours in x neighbouring columns");
  });
}
