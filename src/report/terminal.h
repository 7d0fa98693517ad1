// Colours, places and bars for the texts that go to a terminal.
#pragma once

#include <warpbox/stats.h>

#include <string_view>

namespace warpbox::report {

/// The values are the terminal's own codes.
enum class Ink {
  Bold = 1,
  Faint = 2,
  Red = 31,
  Green = 32,
  Yellow = 33,
  Blue = 34,
  Magenta = 35,
  Cyan = 36
};

struct Painter {
  bool colour = false;

  std::string operator()(Ink ink, std::string_view text) const;
};

/// "add_five<<<64, 256>>>".
std::string launch_text(const LaunchStats& launch);
/// "a.cu:9:12", without the parts that are unknown.
std::string location_text(const SourceLocation& location);

/// `text` made printable, then cut or padded to this many terminal columns.
std::string fitted(std::string_view text, std::size_t columns);
/// A bar that fills `fraction` of `columns`, padded to all of them.
std::string bar(double fraction, std::size_t columns);

}  // namespace warpbox::report
