// Any line at the debugger's prompt is a command with the parts that it needs, or a Refusal.
#include "cli/debug/terminal/instruction.h"
#include "debug/expression/expression.h"

namespace {

using namespace warpbox::cli;

/// What the console takes for granted.
bool is_complete(const Instruction& instruction) {
  switch (instruction.verb) {
    case Verb::Break: return instruction.place.line != 0 || !instruction.place.function.empty();
    case Verb::Block: return instruction.block.has_value();
    case Verb::Continue:
    case Verb::Next:
    case Verb::Step:
    case Verb::Back:
    case Verb::ReverseStep:
    case Verb::Up:
    case Verb::Down: return instruction.numbers.size() == 1 && instruction.numbers[0] > 0;
    case Verb::Watch:
    case Verb::Go:
    case Verb::Print:
    case Verb::Lanes:
    case Verb::Who:
    case Verb::Info: return !instruction.text.empty();
    default: return true;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  for (const auto line : warpbox::base::split({reinterpret_cast<const char*>(data), size}, '\n')) {
    const std::string_view words = without_remark(line);
    try {
      if (!words.empty() && !is_complete(parse_instruction(words))) __builtin_trap();
    } catch (const warpbox::debug::Refusal&) {
      continue;
    }
  }
  return 0;
}
