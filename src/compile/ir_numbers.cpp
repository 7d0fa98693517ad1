// Constants and conversions that llc would treat differently from nvcc.
#include <fmt/core.h>

#include "compile/device_ir.h"

namespace warpbox::compile {
namespace {

/// "fptosi" or "fptoui" for a call or declaration such as that of llvm.fptosi.sat.i32.f32.
std::string_view saturating_conversion(std::string_view line) {
  const std::string_view function = function_named(line);
  return function.starts_with("llvm.fpto") && contains(function, ".sat.i")
             ? between(function, "llvm.", ".")
             : "";
}

}  // namespace

void lower_conversions(IrLines& lines) {
  for (std::size_t i = 0; i < lines.size(); i++) {
    const std::string_view line = lines[i], conversion = saturating_conversion(line);
    if (conversion.empty() || result_of(line).empty()) continue;
    const std::string_view type = between(function_named(line), ".sat.", ".");
    const IrValue from = parse_argument(arguments_of(line)[0]);
    const std::string convert = fmt::format("{} {} {} to", conversion, from.type, from.value);
    const std::string place = location_suffix(line);
    lines[i] = type == "i8" || type == "i16"
                   ? fmt::format("  %wide{0} = {1} i32{2}\n  {3} = trunc i32 %wide{0} to {4}{2}", i,
                                 convert, place, result_of(line), type)
                   : fmt::format("  {} = {} {}{}", result_of(line), convert, type, place);
  }
}

void flatten_initial_pointers(IrLines& lines) {
  constexpr std::string_view kCast = "addrspacecast (";
  for (std::string& line : lines) {
    if (!line.starts_with('@') || line.starts_with("@llvm.")) continue;
    // Global and constant memory have the same addresses in the generic space.
    const auto offset = line.find("getelementptr ");
    for (auto at = line.find(kCast, offset); at != line.npos; at = line.find(kCast, at)) {
      const auto inside = split_operands(std::string_view(line).substr(at + kCast.size()));
      const auto to = inside.size() == 1 ? inside[0].rfind(" to ") : line.npos;
      if (to == line.npos) break;
      line.replace(at, kCast.size() + to,
                   fmt::format("inttoptr (i64 ptrtoint ({} to i64)", inside[0].substr(0, to)));
    }
  }
}

}  // namespace warpbox::compile
