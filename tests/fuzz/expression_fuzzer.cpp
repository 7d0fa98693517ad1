// Any bytes either have a value or are refused. A member's expression gives that member again, and
// a block in which a condition is true is never ruled out.
#include "../debug/expression_program.h"

namespace {

using warpbox::debug::Expression;
using warpbox::test::ExpressionProgram;

template <class Step>
void unless_refused(const Step& step) {
  try {
    step();
  } catch (const warpbox::debug::Refusal& refusal) {
    if (*refusal.what() == '\0') __builtin_trap();
  }
}

void ask(const Expression& expression, const ExpressionProgram& program, std::uint32_t statement) {
  const bool may_be_true = expression.may_be_true_in_block(program);
  unless_refused([&] {
    if (expression.is_true(program) && !may_be_true) __builtin_trap();
  });
  expression.show(program);
  for (const warpbox::debug::Shown& member : expression.members(program, 0, 3)) {
    unless_refused([&] {
      const Expression again(member.expression, program.info, statement);
      if (again.show(program).value != member.value) __builtin_trap();
    });
  }
  const warpbox::debug::Place place = expression.place(program);
  std::vector<std::byte> bytes(place.bytes);
  if (!bytes.empty()) program.read(place.address, bytes);
  expression.show_bytes(bytes, program);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const ExpressionProgram program;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  for (const std::uint32_t statement :
       {ExpressionProgram::kInKernel, ExpressionProgram::kInLambda}) {
    warpbox::debug::completions(text, program.info, statement);
    unless_refused([&] { ask(Expression(text, program.info, statement), program, statement); });
  }
  return 0;
}
