// The accesses to one array, and their folding into patterns.
//
// Most kernels compute an index from the thread's number, so millions of accesses fold into a few
// patterns. Where they do not, the log keeps all accesses of the first threads: a random sample
// would show threads that seem to skip elements.
#pragma once

#include <warpbox/touches.h>

#include <array>

namespace warpbox::trace {

/// Neighbouring threads whose addresses lie equally far apart.
struct LaneRun {
  std::uint64_t offset = 0;
  std::int32_t stride = 0;
  std::uint32_t pc = 0, thread = 0, count = 0;

  bool operator==(const LaneRun&) const = default;
};

class TouchLog {
 public:
  explicit TouchLog(std::uint64_t threads) : complete_threads_(threads) {}

  void add(const LaneRun& run);
  /// Forgets the later threads, until at most half of the runs are left.
  void halve();

  const std::vector<LaneRun>& runs() const { return runs_; }
  /// No access is missing of the threads below this number.
  std::uint64_t complete_threads() const { return complete_threads_; }
  /// The first `most`, by thread. The `site` of each is a pc.
  std::vector<TouchPattern> patterns(std::size_t most) const;

 private:
  std::vector<LaneRun> runs_;
  std::uint64_t complete_threads_;
  /// By hash, an index into `runs_`. Threads that spin would otherwise fill the log with repeats.
  std::array<std::uint32_t, 4096> recent_{};
};

}  // namespace warpbox::trace
