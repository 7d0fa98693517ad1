// Records which threads read and wrote which elements of a launch's arrays.
//
// Two things are kept of each array. Its shadow sees every access, so counts of unwritten and
// doubly written elements are exact. Its log names the threads, and may have to leave some out.
#pragma once

#include <deque>
#include <set>

#include "trace/recorder.h"
#include "trace/touches/array_record.h"

namespace warpbox::trace {

class TouchRecorder : public Recorder {
 public:
  explicit TouchRecorder(machine::GlobalMemory& memory) : memory_(memory) {}

  void add_to(LaunchStats& stats) override { stats.touches = std::move(finished_); }
  bool works_without_time() const override { return true; }

  machine::Interests interests() const override { return {.accesses = launch_ != nullptr}; }
  void launch_started(const machine::Launch& launch) override;
  void launch_finished() override;
  void block_started(const machine::WarpId& block, std::uint64_t cycle) override;
  void block_finished(const machine::WarpId& block, std::uint64_t cycle) override;
  void access(const machine::Access& access) override;
  void access_held(const machine::Access& access) override { record(access); }
  void fence(const machine::WarpId& who, machine::LaneMask lanes, ptx::Scope scope) override;
  void barrier(const machine::WarpId& block) override;
  void warp_sync(const machine::WarpId& who, machine::LaneMask lanes) override;

 private:
  bool is_worth_recording(const machine::Launch& launch);
  void add_parameters();
  void add_shared_variables();
  ArrayRecord* add_array(const machine::Allocation* allocation, machine::Name name,
                         std::uint64_t begin, std::uint64_t end);
  const std::vector<ArrayRecord*>& arrays_in(const machine::Allocation& allocation);
  void record(const machine::Access& access);
  void record(ArrayRecord& array, const machine::Access& access, machine::LaneMask lanes);

  machine::GlobalMemory& memory_;
  TouchLimits limits_;
  std::set<std::string> kernels_seen_, shapes_seen_;
  std::size_t launches_ = 0, kept_bytes_ = 0;
  std::shared_ptr<const Touches> finished_;

  // The current launch.
  const machine::Launch* launch_ = nullptr;  ///< Null if it is not recorded.
  WriteOrder order_;
  std::deque<ArrayRecord> arrays_;
  /// An allocation is several arrays if several parameters point into it.
  std::unordered_map<const machine::Allocation*, std::vector<ArrayRecord*>> global_;
  std::vector<ArrayRecord*> shared_;                      ///< By shared variable; may be null.
  std::vector<std::optional<machine::WarpId>> resident_;  ///< By block slot.
  std::uint64_t arrays_left_out_ = 0, blocks_finished_ = 0, lane_runs_ = 0, shadow_bytes_ = 0;
};

}  // namespace warpbox::trace
