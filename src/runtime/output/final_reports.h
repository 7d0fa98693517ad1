// What is printed and written when the program ends. Both need the runtime's lock.
#pragma once

#include "runtime/core/runtime.h"

namespace warpbox::runtime {

/// Prints and writes all that is left, the first time that it is called. `cut_short` says why the
/// run did not finish. Returns the status that replaces the program's own, or 0.
int conclude(bool program_failed, const Finding* cut_short = nullptr);

/// Writes the files that the settings ask for. False if one could not be written.
bool write_reports(Runtime& state, const Report& result);

}  // namespace warpbox::runtime
