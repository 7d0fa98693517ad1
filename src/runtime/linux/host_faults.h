// The host's own crashes: a touch of a guarded page, a device pointer used on the host, or a bug
// that has nothing to do with the GPU.
#pragma once

namespace warpbox::runtime {

void watch_for_faults();

}  // namespace warpbox::runtime
