// An observer that adds a picture of a launch to its statistics.
#pragma once

#include <memory>

#include "machine/events.h"

namespace warpbox::trace {

class Recorder : public machine::Observer {
 public:
  /// Hands over what it saw of the launch that has just finished.
  virtual void add_to(LaunchStats& stats) = 0;
};

/// Those that the options ask for.
std::vector<std::unique_ptr<Recorder>> make_recorders(const Options& options);

}  // namespace warpbox::trace
