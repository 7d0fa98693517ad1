// Words as a POSIX shell reads them.
#pragma once

#include "base/strings.h"

namespace warpbox::base {

/// One word of a command. It is quoted unless it has only letters, digits and `plain_marks`.
std::string shell_word(std::string_view text, std::string_view plain_marks = "_-+=./,:@");

/// Follows a shell's quotes and backslashes, but expands nothing and knows no comments. Throws
/// UsageError for a quote that is never closed.
Words shell_split(std::string_view text);

}  // namespace warpbox::base
