// Text as people's editors save it. `decode_text` and `read_text_file` are in warpbox/text.h.
#pragma once

#include <warpbox/text.h>

#include <string_view>

namespace warpbox::base {

/// Decoded text has no zero bytes. UTF-16 and UTF-32 with no byte-order mark are full of them,
/// and we do not guess what such a file was meant to be.
inline bool is_text(std::string_view decoded) { return decoded.find('\0') == decoded.npos; }

/// The cause and the cure, for a message about a file that is not text.
inline constexpr std::string_view kNotText =
    "it has zero bytes, as UTF-16 without a byte-order mark does; save it as UTF-8";

/// `read_text_file` for a format that we parse: it also refuses a file that is not text.
std::string read_plain_text(const std::string& path, std::uint64_t limit = kTextFileLimit);

}  // namespace warpbox::base
