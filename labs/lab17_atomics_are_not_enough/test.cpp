#include <warpbox/lab.h>

#include <algorithm>
#include <numeric>

using namespace warpbox::lab;

namespace {

void check_lowest(Trial& trial, int n, const Shape& shape) {
  const std::vector<int> numbers = trial.random(n, 1, 99'999);
  const auto lowest = trial.buffer<int>("lowest", {100'000});
  trial.launch("find_lowest", shape, trial.input("prices", numbers), lowest, n);
  trial.expect(lowest, {*std::ranges::min_element(numbers)});
}

void check_seats(Trial& trial, int n, int seats, const Shape& shape) {
  const std::vector<int> wishes = trial.random(n, 0, seats - 1);
  const auto owner = trial.buffer("owner", std::vector<int>(seats, -1));
  const auto seated = trial.output<int>("seated", n);
  trial.launch("claim_seats", shape, trial.input("wishes", wishes), owner, seated, n);

  // Any guest may win a seat, so the owners are judged by what the guests believe.
  const std::vector<int> owners = owner.read(), believes = seated.read();
  for (int guest = 0; guest < n; ++guest) {
    const int seat = wishes[guest], winner = owners[seat];
    const std::string facts = "owner[" + std::to_string(seat) + "] is " + std::to_string(winner);
    trial.require(winner >= 0 && winner < n && wishes[winner] == seat,
                  facts + ", which is none of the guests who want that seat");
    trial.require(believes[guest] == (winner == guest ? 1 : 0),
                  facts + ", but seated[" + std::to_string(guest) + "] is " +
                      std::to_string(believes[guest]));
  }
  for (int seat = 0; seat < seats; ++seat) {
    trial.require(owners[seat] == -1 || std::ranges::count(wishes, seat) != 0,
                  "seat " + std::to_string(seat) + " is taken, though nobody wants it");
  }
}

void check_mean(Trial& trial, int n, const Shape& shape) {
  const std::vector<int> numbers = trial.random(n, 1, 99'999);
  const auto total = trial.buffer<int>("total", {0});
  const auto done = trial.buffer<int>("done", {0});
  const auto mean = trial.output<int>("mean", 1);
  trial.launch("find_mean", shape, trial.input("values", numbers), total, done, mean, n);

  const int sum = std::accumulate(numbers.begin(), numbers.end(), 0);
  trial.expect(total, {sum});
  trial.expect(done, {n});
  trial.expect(mean, {sum / n});
}

}  // namespace

TEST_CASE("no price overwrites a lower one") {
  run_trials([](Trial& trial) { check_lowest(trial, 4, {4, 1}); });
  run_trials([](Trial& trial) { check_lowest(trial, 1000, Shape::covering(1000, 96)); });
}

TEST_CASE("each seat goes to one guest") {
  run_trials([](Trial& trial) { check_seats(trial, 2, 1, {2, 1}); });
  run_trials([](Trial& trial) { check_seats(trial, 500, 200, Shape::covering(500, 96)); });
}

TEST_CASE("the last thread sees the whole total") {
  run_trials([](Trial& trial) { check_mean(trial, 2, {2, 1}); });
  run_trials([](Trial& trial) { check_mean(trial, 1000, Shape::covering(1000, 96)); });
}

TEST_CASE("the threads share the work") {
  run_trials([](Trial& trial) { check_lowest(trial, 4096, {16, 256}); });
  run_trials([](Trial& trial) { check_seats(trial, 4096, 1000, {16, 256}); });
  run_trials([](Trial& trial) { check_mean(trial, 4096, {16, 256}); });
}
