// The end of an epoch: all SMs' requests reach L2 and take effect, one after another.
//
// They go in order of their cycle, with seeded ties, and each SM's in the order it queued them.
// This is the only place where SMs affect one another, which is why a run repeats exactly.
#pragma once

#include "machine/services.h"
#include "machine/sm.h"

namespace warpbox::machine {

/// One request's place in the order of service.
struct Turn {
  std::uint32_t sm;  ///< An index into the SMs given to `serve`.
  std::uint32_t request;
  std::uint32_t events_before;
};

class MemoryServer {
 public:
  MemoryServer(L2Cache& l2, Services& services, std::uint64_t seed)
      : l2_(l2), services_(services), random_{seed} {}

  /// Serves the queues of these SMs, and returns the order it went in.
  const std::vector<Turn>& serve(std::span<Sm* const> sms, std::uint64_t epoch_start,
                                 std::uint64_t epoch_end);

 private:
  void sort_requests(std::span<Sm* const> sms, std::uint64_t epoch_start, std::uint64_t epoch_end);
  void take_effect(Sm& sm, const Request& request);
  std::uint64_t finish_time(Sm& sm, const Request& request);

  L2Cache& l2_;
  Services& services_;
  Random random_;
  std::vector<Turn> order_;
  std::vector<std::uint32_t> starts_;  ///< For sorting: where each cycle's requests go.
};

}  // namespace warpbox::machine
