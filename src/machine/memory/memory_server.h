// The end of an epoch: all SMs' requests reach L2 and take effect, one after another.
//
// They go in order of their cycle, with seeded ties, and each SM's in the order it queued them.
// This is the only place where SMs affect one another, which is why a run repeats exactly.
//
// What a request does to memory and how long it takes have nothing to do with each other, so two
// host threads can go through the same order side by side.
#pragma once

#include "machine/host/worker_pool.h"
#include "machine/sm.h"
#include "machine/warp/services.h"

namespace warpbox::machine {

class MemoryServer {
 public:
  MemoryServer(L2Cache& l2, Services& services, WorkerPool& pool, std::uint64_t seed)
      : l2_(l2), services_(services), pool_(pool), random_{seed} {}

  /// Serves the queues of these SMs, and returns the order it went in.
  const std::vector<ServedRequest>& serve(std::span<Sm* const> sms, const LaunchContext& launch);

  /// What L2 and DRAM have counted.
  const LaunchStats& counters() const { return counters_; }

 private:
  void sort_requests(std::span<Sm* const> sms, const LaunchContext& launch);
  void apply_requests(std::span<Sm* const> sms);
  void time_requests(std::span<Sm* const> sms, std::uint64_t epoch_end);

  L2Cache& l2_;
  Services& services_;
  WorkerPool& pool_;
  Random random_;
  std::vector<ServedRequest> order_;
  std::vector<std::uint32_t> starts_;  ///< For sorting: where each cycle's requests go.
  alignas(64) LaunchStats counters_;
};

}  // namespace warpbox::machine
