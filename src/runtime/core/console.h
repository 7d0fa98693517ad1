// What the runtime prints while the program runs. Needs the runtime's lock.
#pragma once

#include <chrono>
#include <set>

#include "runtime/core/host_source.h"

namespace warpbox::runtime {

/// Writes to standard error, after what the program has printed so far.
void print_error(std::string_view text);

class Console {
 public:
  explicit Console(HostSource& source) : source_(source) {}

  /// Whether one of these is an error that has not been printed.
  bool has_new_error(const std::vector<Finding>& findings) const;
  void print_new(const std::vector<Finding>& findings);

  /// As on hardware, what a kernel prints appears when the host next waits.
  void hold_output(const LaunchResult& result);
  void release_output();

  /// Brackets a launch. One that runs for long gets a progress line, on a terminal.
  void launch_started();
  void show_progress(const Progress& progress);
  void launch_finished();

 private:
  HostSource& source_;
  std::set<std::string> printed_;
  std::string output_, errors_;
  std::chrono::steady_clock::time_point next_progress_;
  bool progress_shown_ = false;
};

}  // namespace warpbox::runtime
