// Whole programs: object files with their PTX inside, linked against our CUDA runtime.
#pragma once

#include "base/strings.h"
#include "compile/driver/front_end.h"

namespace warpbox::compile {

/// Pass::Host stands for a .cu file. Nothing for a file that is no source, such as an object.
std::optional<Pass> language_of(const std::string& path);

/// Joins what two results depend on, which is unknown if it is for either.
void add_inputs(std::optional<std::vector<Input>>& inputs,
                const std::optional<std::vector<Input>>& more);

struct ObjectFile {
  std::string bytes, warnings;
  std::optional<std::vector<Input>> inputs;  ///< As in PassResult.
};

/// Throws CompileError.
ObjectFile compile_object(const Build& build, Pass language, const Source& source);

struct Link {
  base::Words arguments;  ///< Objects, libraries and linker flags, in order.
  bool thread_sanitizer = false;
};

/// Returns the linker's warnings. Throws CompileError.
std::string link_program(const Build& build, const Link& link, const std::string& output);

/// Compiles the files and links them, or finds all that done already. A file with an unknown
/// extension counts as CUDA. The result is an executable in the cache.
CacheEntry build_program(const Build& build, const base::Words& files, const Link& link);

}  // namespace warpbox::compile
