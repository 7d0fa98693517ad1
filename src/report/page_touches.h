// A launch's arrays, as the page's Arrays view reads them.
#pragma once

#include <warpbox/touches.h>

namespace warpbox::report {

/// JSON of about `allowance` bytes at most, or "null" if not even the counts fit. The counts stay
/// whole; pictures and patterns are cut from their ends, and say where they stop.
std::string touches_json(const Touches& touches, std::size_t allowance);

}  // namespace warpbox::report
