// Slips that nvcc lets pass, and that no flag or header makes Clang accept.
//
// Source that Clang accepts is never touched. When it stops at one of these, it is given a copy in
// which the slip is spelled as nvcc understands it. No line moves, and no file on disk changes.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "compile/strings.h"

namespace warpbox::compile {

/// The text that Clang saw in a file; nothing for a file that is not the user's to repair.
using TextOf = std::function<std::optional<std::string>(const std::string& path)>;

/// The new text of each file in which something was repaired.
std::map<std::string, std::string> repair(std::string_view errors, const TextOf& text_of);

}  // namespace warpbox::compile
