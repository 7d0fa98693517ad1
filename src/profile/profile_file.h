// The text form of a profile. docs/profiles.md describes it.
#pragma once

#include <warpbox/profile.h>

#include <string_view>

namespace warpbox {

/// Reads TOML that has been through `decode_text`. `name` becomes Profile::name, and starts every
/// error message. Throws UsageError.
Profile parse_profile(std::string_view text, const std::string& name);

}  // namespace warpbox
