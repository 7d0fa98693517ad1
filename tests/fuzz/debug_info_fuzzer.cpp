// Any text, taken both for IR and for the source that it names, gives debug information whose
// indices all lead somewhere.
#include "compile/twin/instrument.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace warpbox::compile;
  // The source comes first, so that its lines are the file's.
  const std::string text(reinterpret_cast<const char*>(data), size);
  DebugInfo info;
  instrument({.ir = text, .read_file = [&](const std::string&) { return std::optional(text); }},
             info);

  const auto within = [](std::size_t index, const auto& all) {
    if (index >= all.size()) __builtin_trap();
  };
  for (const SourceType& type : info.types) {
    within(type.element, info.types);
    for (const SourceType::Field& field : type.fields) within(field.type, info.types);
  }
  for (const SourceVariable& variable : info.variables) within(variable.type, info.types);
  for (const std::uint32_t global : info.globals) within(global, info.variables);
  for (const Statement& statement : info.statements) {
    within(statement.function, info.functions);
    for (const std::uint32_t variable : statement.variables) within(variable, info.variables);
  }
  return 0;
}
