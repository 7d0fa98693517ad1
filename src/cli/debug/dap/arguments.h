// The members of a request's arguments. One that is absent or null gets its default, and one of the
// wrong type is a debug::Refusal that names it.
#pragma once

#include "base/strings.h"
#include "cli/debug/dap/framing.h"

namespace warpbox::cli::dap {

std::string text_in(const Json& object, const char* name);
bool flag_in(const Json& object, const char* name, bool otherwise = false);
/// A whole number from 0 to 2^31 - 1, as the protocol has them.
std::uint32_t number_in(const Json& object, const char* name, std::uint32_t otherwise = 0);
Json object_in(const Json& object, const char* name);
Json list_in(const Json& object, const char* name);
/// A list of strings, or one string that is split as by a shell.
base::Words words_in(const Json& object, const char* name);

}  // namespace warpbox::cli::dap
