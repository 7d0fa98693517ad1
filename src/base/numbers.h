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

}  // namespace warpbox::base
