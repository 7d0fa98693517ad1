// Numbers as people read them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace warpbox::base {

/// "16,383".
std::string with_commas(std::uint64_t number);
/// "1 block", "2,048 blocks". `plural` is for nouns that do not just add an s.
std::string counted(std::uint64_t count, std::string_view noun, std::string_view plural = {});
/// The noun of `counted` alone.
std::string noun_for(std::uint64_t count, std::string_view noun, std::string_view plural = {});
/// "512 B", "48 KiB", "1.5 MiB".
std::string size_text(std::uint64_t bytes);
/// The bits of an element of this size. Integers of 4 and 8 bytes are shown as signed.
std::string value_text(std::uint64_t bits, unsigned bytes, bool is_float);
/// "38%". Only a whole rounds to 100%, and only nothing to 0%.
std::string percent(std::uint64_t part, std::uint64_t whole);

}  // namespace warpbox::base
