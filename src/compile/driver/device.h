// The device half of a .cu file: Clang, our changes to the IR, opt, more changes, llc.
#pragma once

#include "compile/driver/front_end.h"

namespace warpbox::compile {

/// The output is PTX.
PassResult compile_device(const Build& build, const Source& source);

/// The same for the debugger's twin (twin/twin.h), whose IR `instrument` makes of that which Clang
/// writes with full debug information. Its loops, its loads and its arithmetic stay as written.
PassResult compile_device_twin(const Build& build, const Source& source,
                               const std::function<std::string(std::string_view ir)>& instrument);

}  // namespace warpbox::compile
