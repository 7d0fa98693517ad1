// How the debugger (src/debug/) gets at each launch.
//
// It never touches the launch that counts. It rehearses that in a copy of the process, and can only
// ask for it to run in an order that the user has chosen by hand. As a checker it hears all writes.
#pragma once

#include "check/checker.h"

namespace warpbox {

/// All that it takes to run a launch.
struct LaunchSetup {
  machine::Machine& machine;
  machine::LoadedProgram& program;
  machine::Launch launch;
  machine::RunOptions run;  ///< With no observers.
  const Options& options;
};

class LaunchDebugger : public check::Checker {
 public:
  /// So that the machine can be rolled back until `after_launch` has returned.
  bool replays() const final { return true; }

  virtual void program_loaded(const ptx::Program& program) = 0;
  /// Returns the order that the user has chosen, if any.
  virtual std::string before_launch(const LaunchSetup& setup) = 0;
  /// Called now and then in a long launch, while it is paused.
  virtual void during_launch(const LaunchSetup& setup, const Progress& progress) = 0;
  /// With the findings that no earlier launch had. If it returns an order, the launch is rolled
  /// back and runs again in that. `latent` is as in Checker::latent_mistakes, for all launches.
  virtual std::string after_launch(const LaunchSetup& setup, std::span<const Finding> findings,
                                   std::span<const Finding> latent) = 0;
  /// With the new findings of a copy to the host.
  virtual void after_read(std::span<const Finding> findings) = 0;
};

}  // namespace warpbox
