// One line that the user has typed at the debugger's prompt, taken apart.
#pragma once

#include <warpbox/basics.h>

#include <optional>

#include "base/strings.h"

namespace warpbox::cli {

enum class Verb : std::uint8_t {
  Break,
  Watch,
  Delete,
  Run,
  Start,
  Continue,
  Next,
  Step,
  Finish,
  Back,
  ReverseStep,
  Go,
  Thread,
  Block,
  Where,
  Up,
  Down,
  Frame,
  Print,
  Lanes,
  Who,
  Display,
  Undisplay,
  Info,
  List,
  Help,
  Quit,
};

/// A line of a file, or a function. Neither if `line` is 0 and `function` is empty.
struct NamedPlace {
  std::string file, function;
  std::uint32_t line = 0;
};

struct Instruction {
  Verb verb = Verb::Help;
  /// An expression, a breakpoint's condition, the entries of `go` with commas between them, or the
  /// full name of what `info` or `help` is to tell about.
  std::string text;
  std::string format;  ///< The "/x " of `print/x`, which goes before the expression.
  NamedPlace place;    ///< Of `break` and `list`.
  std::vector<std::uint32_t> numbers;  ///< A count, a frame, ids, or the last line of `list`.
  std::optional<Dim3> thread, block;
};

inline constexpr std::size_t kLongestInstruction = 64 << 10;

/// Without its comment and the blanks around it.
std::string_view without_remark(std::string_view line);

/// Takes what `without_remark` has left, if anything. Throws debug::Refusal.
Instruction parse_instruction(std::string_view line);

/// What `info` can tell about.
inline const base::Words kInfoTopics = {"breakpoints", "display", "locals", "warps"};

}  // namespace warpbox::cli
