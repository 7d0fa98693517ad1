// The host's own crashes: a touch of a guarded page, a device pointer used on the host, or a bug
// that has nothing to do with the GPU.
#pragma once

namespace warpbox::runtime {

void watch_for_faults();
/// False if the program has a SIGSEGV handler of its own, or this thread blocks that signal.
bool faults_reach_us();

}  // namespace warpbox::runtime
