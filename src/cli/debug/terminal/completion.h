// What Tab offers at the debugger's prompt.
#pragma once

#include "cli/debug/session.h"

namespace warpbox::cli {

/// The run of letters, digits and `_` at the end, which may be empty.
std::string_view last_word_of(std::string_view line);

/// What could take the place of that word: commands, files, functions, or the names that an
/// expression sees at `statement`.
base::Words completions_for(std::string_view line, const Session& session,
                            std::optional<std::uint32_t> statement);

}  // namespace warpbox::cli
