// An observer that adds a picture of a launch to its statistics.
#pragma once

#include <memory>

#include "machine/events.h"
#include "machine/memory/global_memory.h"

namespace warpbox::trace {

class Recorder : public machine::Observer {
 public:
  /// Hands over what it saw of the launch that has just finished.
  virtual void add_to(LaunchStats& stats) = 0;
  /// Whether it also has something to say of a launch that takes no cycles, as under --order.
  virtual bool works_without_time() const { return false; }
};

/// Those that the options ask for.
std::vector<std::unique_ptr<Recorder>> make_recorders(const Options& options,
                                                      machine::GlobalMemory& memory);

}  // namespace warpbox::trace
