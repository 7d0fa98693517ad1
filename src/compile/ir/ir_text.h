// LLVM IR as lines of text.
//
// We run LLVM's tools but never link LLVM, whose C++ interface changes with every release. Its
// text format hardly does, and Clang prints one instruction to a line. The one change that shows
// here: LLVM 14 writes a pointer as `float*`, later releases as `ptr`.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace warpbox::compile {

/// A rewrite may put several instructions in one element, or empty it.
using IrLines = std::vector<std::string>;

IrLines to_lines(std::string_view ir);
std::string to_text(const IrLines& lines);

/// Splits at the commas that are outside brackets and quotes, up to an unmatched closing bracket.
std::vector<std::string_view> split_operands(std::string_view text);

/// "%x" for "  %x = add ..."; empty for an instruction with no result.
std::string_view result_of(std::string_view line);
/// "add i32 ..." for the same line.
std::string_view operation_of(std::string_view line);

/// The function that a `define`, `declare` or direct call names, without its "@".
std::string_view function_named(std::string_view line);
/// The operands between that function's parentheses.
std::vector<std::string_view> arguments_of(std::string_view line);

/// An argument such as "i8* noundef align 4 %p".
struct IrValue {
  std::string_view type, value;
  std::uint64_t alignment = 1;
};
IrValue parse_argument(std::string_view argument);

/// ", !dbg !12", or empty for an instruction with no source location.
std::string location_suffix(std::string_view line);

/// The lines that define the values of the function being read, as far as it has been read.
class Definitions {
 public:
  /// Call with each line in turn.
  void note(const IrLines& lines, std::size_t index);
  /// Null for a parameter or a constant.
  const std::size_t* find(std::string_view value) const;

 private:
  std::map<std::string, std::size_t, std::less<>> lines_;
};

}  // namespace warpbox::compile
