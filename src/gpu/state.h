// What stands behind a Gpu: a machine, and the observers that the options ask for.
#pragma once

#include <warpbox/gpu.h>

#include <map>

#include "check/finding_list.h"
#include "check/memory/uninitialized.h"
#include "check/race/race_checker.h"
#include "check/streams/stream_checker.h"
#include "check/tsan/tsan_bridge.h"
#include "machine/machine.h"
#include "trace/hot_addresses.h"
#include "trace/timeline_recorder.h"

namespace warpbox {

struct Gpu::State {
  explicit State(const Options& chosen);

  Options options;
  Profile profile;
  DeviceLimits limits;
  machine::Machine machine;
  std::map<const ptx::Program*, machine::LoadedProgram> programs;

  // Each is null unless the options ask for it.
  std::unique_ptr<check::RaceChecker> races;
  std::unique_ptr<check::StreamChecker> streams;
  std::unique_ptr<check::TsanBridge> tsan;
  std::unique_ptr<check::UninitializedChecker> uninitialized;
  std::unique_ptr<trace::HotAddresses> hot_addresses;
  std::unique_ptr<trace::TimelineRecorder> timeline;

  check::FindingList findings;
  std::vector<LaunchStats> launches;
  std::uint64_t launch_count = 0, cycles = 0;
  std::function<bool(const Progress&)> on_progress;

  machine::LoadedProgram& load(const std::shared_ptr<const ptx::Program>& program,
                               const std::vector<ManagedVariable>& managed = {});
  std::vector<machine::Observer*> observers(const Ordering& ordering) const;
  void add_findings(std::vector<Finding> found);
  /// Lets go of the memory that has been freed, and of what the checkers know about it.
  void release_freed();
};

}  // namespace warpbox
