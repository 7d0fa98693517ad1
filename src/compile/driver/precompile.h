// Precompiled headers, in two layers: ours, which every .cu file sees, and on top of those the
// standard headers that a file starts with. Neither holds any text of the user's.
#pragma once

#include "base/strings.h"
#include "compile/driver/front_end.h"

namespace warpbox::compile {

/// Finds or builds the layers for a pass, lowest first. None if they cannot be had, which costs
/// only time.
std::vector<CacheEntry> precompiled_headers(const Build& build, Pass pass,
                                            const base::Words& headers);

/// Clang's own command line: the program, without the CPATH that `pass_flags` has taken over.
base::Words clang_command(const Toolchain& toolchain);

}  // namespace warpbox::compile
