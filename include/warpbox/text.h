// Text coming in from people's files, and going out to people.
#pragma once

#include <warpbox/finding.h>

#include <string_view>

namespace warpbox {

/// A finding as the terminal shows it, without colour. It quotes the files that its sites name.
std::string to_text(const Finding& finding);

/// Text as editors save it, made uniform: UTF-16 and UTF-32 that start with a byte-order mark
/// become UTF-8, the mark is dropped, and every line ends in "\n". Bytes of a legacy code page stay
/// as they are.
std::string decode_text(std::string_view bytes);

/// The text with U+FFFD in place of each byte that is not UTF-8, for parsers that insist on it.
std::string valid_utf8(std::string_view text);

inline constexpr std::uint64_t kTextFileLimit = 16 << 20;

/// Reads a file or a pipe through `decode_text`. Throws UsageError, naming the file and the cause,
/// when it cannot be read or holds more than `limit` bytes.
std::string read_text_file(const std::string& path, std::uint64_t limit = kTextFileLimit);

}  // namespace warpbox
