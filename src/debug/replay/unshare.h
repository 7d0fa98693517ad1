// A fork does not copy a MAP_SHARED mapping, such as a file that the program has given to
// cudaHostRegister. What a rehearsal wrote there would reach the program, and the file.
#pragma once

#include "machine/memory/global_memory.h"

namespace warpbox::debug {

/// Gives this process its own copy of the shared pages that kernels can write. Throws Error.
void unshare_host_memory(const machine::GlobalMemory& memory);

}  // namespace warpbox::debug
