#include <warpbox/lab.h>

using namespace warpbox::lab;

namespace {

void check_both_blocks(Trial& trial, int n, int threads) {
  const std::vector<int> numbers = trial.random(n, -999, 999);
  const auto values = trial.input("values", numbers);
  const auto mailbox = trial.buffer("mailbox", trial.random(n, 1000, 9999));
  const auto ready = trial.buffer("ready", std::vector<int>(n, 0));
  const auto received = trial.output<int>("received", n);

  trial.launch("hand_off", {2, threads}, values, mailbox, ready, received, n);

  trial.expect(mailbox, numbers);
  trial.expect(received, numbers);
}

/// With no sender, only a receiver that really reads its mailbox gets the right values.
void check_receiver_alone(Trial& trial, int n, int threads) {
  const std::vector<int> waiting = trial.random(n, 1000, 9999);
  const auto values = trial.input("values", trial.random(n, -999, 999));
  const auto mailbox = trial.buffer("mailbox", waiting);
  const auto ready = trial.buffer("ready", std::vector<int>(n, 1));
  const auto received = trial.output<int>("received", n);

  trial.launch("hand_off", {1, threads}, values, mailbox, ready, received, n);

  trial.require(received.read() == waiting,
                "block 0 ran alone with mail already waiting, and did not copy `mailbox` to "
                "`received`");
}

void check_hand_off(int n, int threads) {
  run_trials([&](Trial& trial) { check_both_blocks(trial, n, threads); });
  run_trials([&](Trial& trial) { check_receiver_alone(trial, n, threads); });
}

}  // namespace

TEST_CASE("one value is handed over") { check_hand_off(1, 1); }

TEST_CASE("every thread of a block hands one over") {
  check_hand_off(32, 32);
  // Volatile accesses with no fence are formally no race, so only a wrong value gives them away.
  // A flag overtakes its mail in about half of the random schedules of this launch.
  for (int round = 0; round < 12; ++round) {
    run_trials([](Trial& trial) { check_both_blocks(trial, 1024, 1024); });
  }
}

TEST_CASE("spare threads wait for nothing") {
  check_hand_off(5, 32);
  check_hand_off(900, 1024);
}
