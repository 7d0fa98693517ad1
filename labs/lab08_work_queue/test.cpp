#include <warpbox/lab.h>

using namespace warpbox::lab;

namespace {

struct Queue {
  unsigned slots, first, count;
};

/// Checks that the waiting tasks ran once and no others ran. Returns where the head ended.
unsigned run_queue(Trial& trial, const Queue& queue, const Shape& workers) {
  const std::vector<int> tasks = trial.permutation(queue.slots);
  std::vector<int> expected(queue.slots, 0);
  const auto ring = trial.input("ring", tasks);
  const auto head = trial.buffer<unsigned>("head", {queue.first});
  const auto claimed = trial.buffer<unsigned>("claimed", {0});
  const auto runs = trial.buffer("runs", expected);

  trial.launch("work", workers, ring, queue.slots, head, queue.count, claimed, runs);

  for (unsigned k = 0; k < queue.count; ++k) expected[tasks[(queue.first + k) % queue.slots]] = 1;
  trial.expect(runs, expected);
  return head.read()[0];
}

void check_runs(const Queue& queue, const Shape& workers) {
  run_trials([&](Trial& trial) { run_queue(trial, queue, workers); });
}

void check_head(const Queue& queue, const Shape& workers) {
  run_trials([&](Trial& trial) {
    const unsigned head = run_queue(trial, queue, workers);
    trial.expect<unsigned>("head", {head}, {(queue.first + queue.count) % queue.slots});
  });
}

}  // namespace

TEST_CASE("a few workers run each task once") {
  check_runs({.slots = 8, .first = 0, .count = 6}, {1, 2});
  check_runs({.slots = 8, .first = 1, .count = 6}, {2, 1});
  check_runs({.slots = 1000, .first = 50, .count = 900}, {4, 48});
}

TEST_CASE("spare workers run nothing") {
  check_runs({.slots = 8, .first = 2, .count = 3}, {1, 32});
  check_runs({.slots = 8, .first = 2, .count = 0}, {2, 4});
  check_runs({.slots = 200, .first = 0, .count = 100}, {8, 64});
}

TEST_CASE("the head wraps round the ring") {
  check_head({.slots = 5, .first = 3, .count = 4}, {1, 2});
  check_head({.slots = 5, .first = 3, .count = 2}, {2, 4});
  check_head({.slots = 1, .first = 0, .count = 1}, {2, 4});
  check_head({.slots = 777, .first = 700, .count = 777}, {3, 64});
}

TEST_CASE("the workers share the work") {
  check_head({.slots = 5000, .first = 3000, .count = 4096}, {16, 128});
}
