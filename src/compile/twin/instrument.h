// Makes the twin's IR of what Clang writes with full debug information, and reads that information.
#pragma once

#include "compile/twin/debug_info.h"
#include "compile/twin/source_file.h"

namespace warpbox::compile {

struct TwinUnit {
  std::string_view ir;
  SourceFiles::Reader read_file;
  std::uint32_t index = 0;
  bool typed_pointers = false;  ///< As in LLVM 14.
};

/// Adds the unit to `info`. In the IR that it returns, each of the user's functions has its table
/// and its statements, and only lines and columns are left of the debug information.
std::string instrument(const TwinUnit& unit, DebugInfo& info);

}  // namespace warpbox::compile
