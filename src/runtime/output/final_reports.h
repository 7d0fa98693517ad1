// What is printed and written when the program ends. Both need the runtime's lock.
#pragma once

#include "runtime/core/runtime.h"

namespace warpbox::runtime {

struct Ending {
  int status = 0;  ///< What the program passed to `exit`.
  int signal = 0;
  bool crashed = false;                ///< The signal was the program's own doing.
  const Finding* cut_short = nullptr;  ///< Why the run did not finish.
};

/// Prints and writes all that is left, the first time that it is called. Returns the status that
/// replaces the program's own, or 0.
int conclude(const Ending& ending);

/// A program that is killed writes nothing, and an earlier run's page must not pass for its own.
void withdraw_earlier_page(Runtime& state);

/// Writes the files that the settings ask for. False if one could not be written.
bool write_reports(Runtime& state, const Report& result);

}  // namespace warpbox::runtime
