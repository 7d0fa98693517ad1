// A short name for some content, by xxHash. It guards against accidents, not against forgery.
#pragma once

#include "base/strings.h"

namespace warpbox::base {

/// 128 bits, as 32 hexadecimal digits. {"ab", "c"} differs from {"a", "bc"}.
std::string digest(const Words& parts);

}  // namespace warpbox::base
