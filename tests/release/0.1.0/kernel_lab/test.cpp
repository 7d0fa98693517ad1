#include <warpbox/lab.h>

#include <algorithm>

using namespace warpbox::lab;

struct Line {
  float slope, offset;
};

namespace {

void check_count(int n, int threads) {
  run_trials([&](Trial& trial) {
    const std::vector<int> numbers = trial.random(n, 0, 99);
    const int limit = trial.random(20, 80);
    const auto values = trial.input("values", numbers);
    const auto count = trial.buffer<int>("count", {0});

    trial.launch("count_above", Shape::covering(n, threads), values, count, limit, n);

    int expected = 0;
    for (int number : numbers) expected += number > limit ? 1 : 0;
    trial.expect(count, {expected});
  });
}

// Races on a buffer of this name, and returns the settings of each trial.
std::string race_on(const std::string& name) {
  std::string settings;
  run_trials([&](Trial& trial) {
    const Buffer<int> flag = trial.buffer<int>(name, {-1});
    trial.launch("mark_" + name, {1, 2}, flag);
    trial.require(flag.read()[0] >= 0, "the flag is not set");
    const warpbox::Options& options = trial.gpu().options();
    settings += std::to_string(trial.gpu().profile().sms) + " SMs, " + to_string(options.schedule) +
                (options.strict ? ", strict, " : ", ") + std::to_string(options.max_instructions) +
                "; ";
  });
  return settings;
}

}  // namespace

TEST_CASE("matches are counted at any size") {
  CHECK(race_on("seen") == "3 SMs, serial, strict, 500000; 3 SMs, random, strict, 500000; ");
  check_count(8, 32);
  check_count(1000, 128);
}

TEST_CASE("a test has settings of its own") {
  CHECK(race_on("other") == "2 SMs, hardware, 70000; ");
  check_count(77, 32);
}

TEST_CASE("values of other types are scaled") {
  run_trials([](Trial& trial) {
    const std::vector<float> numbers = trial.random(16, -1.0f, 1.0f);
    const std::vector<int> order = trial.permutation(16);
    const Buffer<const float> in = trial.input("in", numbers);
    const Buffer<double> out = trial.output<double>("out", 16);

    const LaunchStats stats = trial.launch("scale", {Dim3{1}, Dim3{4, 4}, 16 * sizeof(float)}, in,
                                           trial.input("order", order), out, Line{3, 0.5f});

    std::vector<double> expected, actual = out.read();
    for (int from : order) expected.push_back(3.0 * numbers[from] + 0.5);
    trial.expect(out, expected, 1e-5);
    std::sort(expected.begin(), expected.end());
    std::sort(actual.begin(), actual.end());
    trial.expect("out, sorted", actual, expected, 1e-5);
    trial.require(stats.atomics == 0, "scaling needs no atomic");
  });
}

TEST_CASE("the race on the flag is suppressed") { race_on("seen"); }

TEST_CASE("the threads share the work") { check_count(4096, 256); }

TEST_CASE("eight blocks fit on an SM") { check_count(256, 128); }
