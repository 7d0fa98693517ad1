#include <warpbox/lab.h>

#include <algorithm>
#include <numeric>

using namespace warpbox::lab;

namespace {

/// Launches the kernel, and calls `check`. A small launch is made once for each way in which it can
/// end, with `reset` before each, so that no mistake passes by luck.
template <class Reset, class Check, class... Arguments>
void try_launch(Trial& trial, const std::string& kernel, Shape shape, Reset reset, Check check,
                const Arguments&... arguments) {
  const bool is_small = shape.grid.volume() * shape.block.volume() <= 3;
  for (const std::string& order :
       is_small ? trial.orders(kernel, shape, arguments...) : std::vector<std::string>{""}) {
    reset();
    shape.order = order;
    trial.launch(kernel, shape, arguments...);
    check();
  }
}

void check_lowest(Trial& trial, int n, const Shape& shape) {
  const std::vector<int> numbers = trial.random(n, 1, 99'999);
  const auto prices = trial.input("prices", numbers);
  const auto lowest = trial.buffer<int>("lowest", {100'000});
  const auto reset = [&] { lowest.write({100'000}); };
  const auto check = [&] { trial.expect(lowest, {*std::ranges::min_element(numbers)}); };
  try_launch(trial, "find_lowest", shape, reset, check, prices, lowest, n);
}

// Any guest may win a seat, so the owners are judged by what the guests believe.
void judge_seats(Trial& trial, const std::vector<int>& wishes, const std::vector<int>& owners,
                 const std::vector<int>& seated) {
  const int n = static_cast<int>(wishes.size());
  for (int guest = 0; guest < n; ++guest) {
    const int seat = wishes[guest], winner = owners[seat];
    const std::string facts = "owner[" + std::to_string(seat) + "] is " + std::to_string(winner);
    trial.require(winner >= 0 && winner < n && wishes[winner] == seat,
                  facts + ", which is none of the guests who want that seat");
    trial.require(
        seated[guest] == (winner == guest ? 1 : 0),
        facts + ", but seated[" + std::to_string(guest) + "] is " + std::to_string(seated[guest]));
  }
  for (int seat = 0; seat < static_cast<int>(owners.size()); ++seat) {
    trial.require(owners[seat] == -1 || std::ranges::count(wishes, seat) != 0,
                  "seat " + std::to_string(seat) + " is taken, though nobody wants it");
  }
}

void check_seats(Trial& trial, int n, int seats, const Shape& shape) {
  const std::vector<int> numbers = trial.random(n, 0, seats - 1), all_free(seats, -1);
  const auto wishes = trial.input("wishes", numbers);
  const auto owner = trial.buffer("owner", all_free);
  const auto seated = trial.output<int>("seated", n);
  const auto reset = [&] { owner.write(all_free); };
  const auto check = [&] { judge_seats(trial, numbers, owner.read(), seated.read()); };
  try_launch(trial, "claim_seats", shape, reset, check, wishes, owner, seated, n);
}

void check_mean(Trial& trial, int n, const Shape& shape) {
  const std::vector<int> numbers = trial.random(n, 1, 99'999);
  const int sum = std::accumulate(numbers.begin(), numbers.end(), 0);
  const auto values = trial.input("values", numbers);
  const auto total = trial.buffer<int>("total", {0}), done = trial.buffer<int>("done", {0});
  const auto mean = trial.buffer<int>("mean", {0});
  const auto reset = [&] {
    for (const Buffer<int>& word : {total, done, mean}) word.write({0});
  };
  const auto check = [&] {
    trial.expect(total, {sum});
    trial.expect(done, {n});
    trial.expect(mean, {sum / n});
  };
  try_launch(trial, "find_mean", shape, reset, check, values, total, done, mean, n);
}

}  // namespace

TEST_CASE("no price overwrites a lower one") {
  run_trials([](Trial& trial) { check_lowest(trial, 3, {3, 1}); });
  run_trials([](Trial& trial) { check_lowest(trial, 1000, Shape::covering(1000, 96)); });
}

TEST_CASE("each seat goes to one guest") {
  run_trials([](Trial& trial) { check_seats(trial, 2, 1, {2, 1}); });
  run_trials([](Trial& trial) { check_seats(trial, 500, 200, Shape::covering(500, 96)); });
}

TEST_CASE("the last thread sees the whole total") {
  run_trials([](Trial& trial) { check_mean(trial, 2, {2, 1}); });
  run_trials([](Trial& trial) { check_mean(trial, 2, {1, 2}); });
  run_trials([](Trial& trial) { check_mean(trial, 1000, Shape::covering(1000, 96)); });
}

TEST_CASE("the threads share the work") {
  run_trials([](Trial& trial) { check_lowest(trial, 4096, {16, 256}); });
  run_trials([](Trial& trial) { check_seats(trial, 4096, 1000, {16, 256}); });
  run_trials([](Trial& trial) { check_mean(trial, 4096, {16, 256}); });
}
