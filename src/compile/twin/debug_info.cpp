#include "compile/twin/debug_info.h"

namespace warpbox::compile {

const SourceMacro* DebugInfo::find_macro(std::string_view name, std::optional<std::uint32_t> unit,
                                         const SourceLocation* place) const {
  const SourceMacro* found = nullptr;
  bool is_past = false;
  for (const SourceMacro& macro : macros) {
    if (unit && macro.unit != *unit) continue;
    is_past = is_past || (place != nullptr && macro.location.line > place->line &&
                          macro.location.file == place->file);
    if (is_past && found != nullptr) break;
    if (macro.name == name) found = &macro;
  }
  return found;
}

}  // namespace warpbox::compile
