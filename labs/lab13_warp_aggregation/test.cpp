#include <warpbox/lab.h>

using namespace warpbox::lab;

namespace {

void check_sum(int n, const Shape& shape) {
  run_trials([&](Trial& trial) {
    const std::vector<int> numbers = trial.random(n, -1000, 1000);
    int sum = trial.random(1, 1000);
    const auto values = trial.input("values", numbers);
    const auto total = trial.buffer<int>("total", {sum});

    trial.launch("reduce_sum", shape, values, total, n);

    for (int number : numbers) sum += number;
    trial.expect(total, {sum});
  });
}

}  // namespace

TEST_CASE("whole warps add up") {
  check_sum(32, {1, 32});
  check_sum(256, {2, 128});
  check_sum(2048, {2, 1024});
}

TEST_CASE("any number of values adds up") {
  check_sum(5, {1, 32});
  check_sum(100, {4, 64});
  check_sum(5003, {3, 256});
}

// Few threads with many values each: a sum per thread is enough.
TEST_CASE("each thread adds up its own values first") { check_sum(131072, {20, 256}); }

// A full GPU: even one atomic per thread is a long queue.
TEST_CASE("threads combine their sums before the atomic") { check_sum(163840, {160, 256}); }
