// Local variables that stay in memory: arrays indexed at run time, and whatever has its address
// passed on. llc packs them all into one frame, where an overrun would land unseen in a neighbour.
#include <fmt/core.h>

#include "base/strings.h"
#include "compile/ir/device_ir.h"

namespace warpbox::compile {

void bound_locals(IrLines& lines, bool typed_pointers) {
  for (std::size_t i = 0; i < lines.size(); i++) {
    if (!operation_of(lines[i]).starts_with("alloca ")) continue;
    const auto operands = split_operands(base::after(lines[i], " = alloca "));
    if (operands.size() < 2 || !operands[1].starts_with("align ")) continue;  // Its size varies.
    lines[i] = fmt::format(
        "  %unbounded{0} = {1}\n"
        R"(  {2} = call {4} asm sideeffect "warpbox.bounds.b64 $0, $1, $2;", "=l,l,l")"
        "({4} %unbounded{0}, i64 ptrtoint ({4} getelementptr ({3}, {4} null, i32 1) to i64))",
        i, operation_of(lines[i]), result_of(lines[i]), operands[0],
        typed_pointers ? fmt::format("{}*", operands[0]) : "ptr");
  }
}

void drop_pattern_fills(IrLines& lines) {
  for (std::string& line : lines) {
    const bool fills = line.starts_with("  store ") || line.starts_with("  call void @llvm.mem");
    if (fills && base::contains(line, ", !annotation !")) line.clear();
  }
}

}  // namespace warpbox::compile
