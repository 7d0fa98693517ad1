// The debugger's commands: their names, and what `help` says of them.
#pragma once

#include "cli/debug/terminal/instruction.h"

namespace warpbox::cli {

struct VerbEntry {
  Verb verb;
  std::string_view group, name;
  std::string_view aliases;  ///< With spaces between them.
  std::string_view arguments, summary, details;
};

/// For a name, an alias, or the start of just one name. Throws debug::Refusal with a suggestion.
const VerbEntry& verb_named(std::string_view word);
base::Words verb_names();

/// "break PLACE [if EXPR]".
std::string usage_of(const VerbEntry& entry);
/// For one command, or a list of all if `name` is empty.
std::string verb_help(std::string_view name);

}  // namespace warpbox::cli
