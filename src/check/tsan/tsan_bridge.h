// ThreadSanitizer as a second opinion on races.
//
// The bridge replays a launch's accesses to TSan on fibers, and turns barriers, fences and stream
// order into its release and acquire. TSan alone decides what races, and prints its own report.
//
// TSan knows neither scopes nor thousands of threads. Wherever its model and a GPU's differ, the
// bridge claims more order than there is. So it can miss a race, but never invents one.
#pragma once

#include <memory>

#include "check/checker.h"

namespace warpbox::check {

/// Throws UsageError unless the program was linked with -fsanitize=thread.
std::unique_ptr<Checker> make_tsan_bridge(const Options& options);

}  // namespace warpbox::check
