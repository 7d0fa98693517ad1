// The list of recorders.
#include "trace/hot_addresses.h"
#include "trace/recorder.h"
#include "trace/timeline_recorder.h"
#include "trace/touches/touch_recorder.h"

namespace warpbox::trace {

std::vector<std::unique_ptr<Recorder>> make_recorders(const Options& options,
                                                      machine::GlobalMemory& memory) {
  std::vector<std::unique_ptr<Recorder>> all;
  if (options.hot_spots) all.push_back(std::make_unique<HotAddresses>());
  if (options.timeline) all.push_back(std::make_unique<TimelineRecorder>());
  if (options.touches) all.push_back(std::make_unique<TouchRecorder>(memory));
  return all;
}

}  // namespace warpbox::trace
