// The device half of a .cu file: Clang, our changes to the IR, opt, more changes, llc.
#pragma once

#include "compile/driver/front_end.h"

namespace warpbox::compile {

/// The output is PTX.
PassResult compile_device(const Build& build, const Source& source);

/// The program's code is to run as a GPU's would, and its twin's (twin/twin.h) as it is written.
enum class DeviceGoal { Program, Twin };

/// All the steps after Clang, whose `result` has the IR.
PassResult lower_to_ptx(const Build& build, const Source& source, PassResult result,
                        DeviceGoal goal);

}  // namespace warpbox::compile
