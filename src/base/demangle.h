// From the linker's spelling of a C++ name to the source's.
#pragma once

#include <optional>
#include <string>

namespace warpbox::base {

/// For a symbol such as "_Z3addPi", or the name in a std::type_info. Nothing if it is neither.
/// The result can be exponentially longer, so check a symbol that a stranger chose first.
std::optional<std::string> demangle(const std::string& mangled);

}  // namespace warpbox::base
