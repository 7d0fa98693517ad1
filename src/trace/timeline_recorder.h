// Records which block ran on which SM, and what the warps of SM 0 were doing.
//
// A large launch is sampled, but never at random: a gap in a picture would look like an idle SM.
// Each SM's blocks, and the warps, are recorded completely up to some moment and then not at all.
#pragma once

#include <set>

#include "trace/recorder.h"

namespace warpbox::trace {

struct TimelineLimits {
  std::size_t blocks = 8192;       ///< Per launch; then only SM 0 goes on,
  std::size_t sm0_blocks = 4096;   ///< for this many more.
  std::size_t warp_spans = 24576;  ///< Per launch, give or take those under way at that moment.
  /// Spans for the whole run. Past this, only a kernel's first launch is recorded.
  std::size_t run = 500'000;
};

class TimelineRecorder : public Recorder {
 public:
  explicit TimelineRecorder(const TimelineLimits& limits = {}) : limits_(limits) {}

  /// The timeline of the launch that has just finished.
  Timeline take();
  void add_to(LaunchStats& stats) override;

  machine::Interests interests() const override { return {.warp_spans = true}; }
  void launch_started(const machine::Launch& launch) override;
  void launch_finished() override;
  void block_started(const machine::WarpId& block, std::uint64_t cycle) override;
  void block_finished(const machine::WarpId& block, std::uint64_t cycle) override;
  void warp_span(const WarpSpan& span) override;

 private:
  static constexpr std::size_t kNone = SIZE_MAX;

  bool extends_last_span(const WarpSpan& span);
  void add_draining();

  TimelineLimits limits_;
  std::set<std::string> kernels_seen_;
  std::size_t spans_in_run_ = 0;

  // The current launch.
  Timeline timeline_;
  bool recording_ = false;
  std::uint32_t blocks_per_sm_ = 1;
  std::vector<std::size_t> resident_;   ///< By block slot: an index into the timeline's blocks.
  std::vector<std::size_t> last_span_;  ///< By warp slot: an index into the timeline's warps.
  std::uint64_t latest_cycle_ = 0;
  std::uint64_t horizon_ = 0;  ///< The latest start among the warp spans within the limit.
};

}  // namespace warpbox::trace
