// ThreadSanitizer as a second opinion on races.
//
// The bridge replays a launch's accesses to TSan on fibers, and turns barriers, fences and stream
// order into its release and acquire. TSan alone decides what races, and prints its own report.
//
// TSan knows neither scopes nor thousands of threads. Wherever its model and a GPU's differ, the
// bridge claims more order than there is. So it can miss a race, but never invents one.
#pragma once

#include <memory>

#include "machine/events.h"

namespace warpbox::check {

class TsanBridge : public machine::Observer {
 public:
  /// Where the launch that starts next stands among streams.
  virtual void order_next_launch(const Ordering& ordering) = 0;
  /// A copy's, a fill's or the host's own access to part of an allocation.
  virtual void transfer(const machine::Allocation& allocation, std::uint64_t offset,
                        std::uint64_t bytes, bool write, const Ordering& ordering) = 0;
  /// The races since the last call. Those that a suppression covers are here too, to be counted.
  virtual std::vector<Finding> take_findings() = 0;
};

/// Throws UsageError unless the program was linked with -fsanitize=thread.
std::unique_ptr<TsanBridge> make_tsan_bridge(const Options& options);

}  // namespace warpbox::check
