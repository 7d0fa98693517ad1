// The twin of a program's device code: the same source, compiled so that it can be looked into.
//
// Every variable of the user's stays in local memory, each of their functions stays a function, and
// no statement moves or vanishes. Each statement starts with the instruction
//
//   warpbox.statement %table, INDEX;
//
// where INDEX is into DebugInfo::statements, and the table is a local array with the generic
// address of each of the function's variables. Accesses carry the same lines and columns as in the
// program itself. No multiplication is fused with an addition.
#pragma once

#include "compile/driver/front_end.h"
#include "compile/twin/debug_info.h"

namespace warpbox::compile {

struct Twin {
  std::vector<std::string> units;  ///< PTX, in the order of the program's own units.
  DebugInfo info;
};

/// For what `build_program` was given, once that has succeeded. As in the runtime, a file is a unit
/// if it is CUDA and has a kernel or a device variable, or is compiled with -rdc. Throws
/// CompileError.
Twin compile_twin(const Build& build, const std::vector<std::string>& files);

/// The step of that for one file. Returns what the result depends on, as in PassResult.
std::optional<std::vector<Input>> add_twin_unit(const Build& build, const Source& source,
                                                Twin& twin);

/// For the way from the debugger to the program that it has started.
std::string to_bytes(const Twin& twin);
/// Throws Error.
Twin twin_from_bytes(std::string_view bytes);

}  // namespace warpbox::compile
