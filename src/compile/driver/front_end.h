// One run of Clang over one source file.
//
// Clang compiles a .cu file twice: the device pass yields LLVM IR for the kernels, and the host
// pass an object file in which each launch has become calls to the runtime. Most of either pass
// would go on parsing headers, so ours and the leading standard ones are precompiled.
#pragma once

#include <warpbox/compile.h>

#include "base/strings.h"
#include "compile/cache/cache.h"
#include "compile/driver/source.h"
#include "compile/driver/toolchain.h"

namespace warpbox::compile {

enum class Pass { Device, Host, PlainCpp, PlainC };

/// How to compile. `warpbox cc` and `warpbox run` fill in more than the public interface can.
struct Build {
  explicit Build(CompileOptions chosen = {});

  CompileOptions options;
  Toolchain toolchain;
  base::Words host_flags;    ///< Not for the device pass: -O2, -Wall, -fopenmp.
  bool relocatable = false;  ///< -rdc: device variables can be shared between files.
  bool fused_multiply_add = true;
};

struct PassResult {
  bool succeeded = false;
  std::string output, messages;
  /// What the output depends on; nothing if that is not known for sure.
  std::optional<std::vector<Input>> inputs;
};

/// Everything on Clang's command line that decides what a pass means.
base::Words pass_flags(const Build& build, Pass pass);

/// `more_flags` are for a .cu file, and must leave the meaning of its headers as it is.
PassResult run_front_end(const Build& build, Pass pass, const Source& source,
                         const base::Words& more_flags = {});

/// Only preprocesses.
PassResult run_preprocessor(const Build& build, Pass pass, const Source& source);

/// Runs a tool on the user's code, through the hook if there is one. A tool that is stopped or
/// dies gets a message that says so.
ToolResult run_on_user_code(const Build& build, ToolCall call);

/// A cache key for what these passes make of the source.
std::string result_key(const Build& build, const std::vector<Pass>& passes, const Source& source);

}  // namespace warpbox::compile
