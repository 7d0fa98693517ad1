// The device half of a .cu file: Clang, our changes to the IR, opt, more changes, llc.
#pragma once

#include "compile/driver/front_end.h"

namespace warpbox::compile {

/// The output is PTX.
PassResult compile_device(const Build& build, const Source& source);

}  // namespace warpbox::compile
