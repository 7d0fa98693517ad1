// The emulated GPU: SMs, L2 and global memory, and the clock that drives them.
//
// Time advances in epochs no longer than a trip to L2. Nothing that one SM does can reach another
// within that time, so SMs run an epoch side by side on host threads. Then their requests are
// served in one seeded order. Meanwhile the observers hear of the epoch before.
#pragma once

#include <functional>

#include "machine/fault.h"
#include "machine/host/worker_pool.h"
#include "machine/launch.h"
#include "machine/memory/global_memory.h"
#include "machine/sm.h"
#include "machine/timing/l2_cache.h"

namespace warpbox::machine {

struct RunOptions {
  std::uint64_t number = 0;       ///< Of this launch; each gets random numbers of its own.
  std::uint64_t first_cycle = 0;  ///< What the GPU's clock shows when it starts.
  DeviceLimits limits;
  bool find_stale = false;  ///< Fill Access::from_l1 and Access::stale.
  std::vector<Observer*> observers;
  std::function<bool(const Progress&)> on_progress;
};

struct Outcome : LaunchResult {
  std::vector<Fault> faults;             ///< Earliest first.
  std::vector<Whereabouts> whereabouts;  ///< If the launch hung or was interrupted.
  std::uint64_t blocks_waiting = 0;      ///< Those that never got an SM.
  std::uint64_t output_left_out = 0;
};

class Machine {
 public:
  Machine(const Profile& profile, const Options& options);

  GlobalMemory& memory() { return memory_; }
  const GlobalMemory& memory() const { return memory_; }

  /// Runs a launch to its end. `launch` must come from `describe_launch` for the same program.
  Outcome run(LoadedProgram& program, const Launch& launch, const RunOptions& options);
  /// Undoes the last launch, for which `memory().checkpoint()` must have been called.
  void roll_back();

 private:
  friend class EpochLoop;

  const Options& options_;
  GlobalMemory memory_;
  L2Cache l2_;
  std::vector<Sm> sms_;
  std::vector<EventLog> heard_logs_;  ///< By SM: the previous epoch's, while observers read them.
  WorkerPool pool_;
  std::uint64_t runs_ = 0;
};

}  // namespace warpbox::machine
