// From PTX text to a Program: parse and link all units, then run the passes on each function.
#include "ptx/load.h"

#include "ptx/decode/decoder.h"

namespace warpbox::ptx {
namespace {

/// A function that never returns has no rows for its results, but its callers still expect some.
void pad_interface(Function& function, const syntax::Function& definition) {
  if (function.is_kernel) return;
  const auto pad = [&](std::vector<Operand>& rows, const std::vector<syntax::Declaration>& values) {
    const std::size_t count = std::min<std::size_t>(total_rows(values), kMaxRegisterBytes);
    if (rows.size() == count) return;
    rows.resize(count, {0, Bank::Wide, true});
    function.wide_rows = std::max(function.wide_rows, 1U);
  };
  pad(function.parameters, definition.parameters);
  pad(function.results, definition.results);
}

Needs load_function(Context& context, std::uint32_t unit, const syntax::Module& module,
                    std::uint32_t index, const LoadOptions& options) {
  const syntax::Function& definition = context.linker.definition(index);
  Function& function = context.program.functions[index];
  Body body;
  try {
    body = decode(context, unit, module, definition);
    arrange_blocks(body, context.work);
    if (options.simplify) simplify(body, context);
    find_access_facts(body, context);
    allocate_registers(body, function, context);
  } catch (const Refusal& refusal) {
    body = refused_body(refusal.what(), context.locations.index_of(module, definition.position,
                                                                   definition.text_line));
  }
  Needs needs = emit(body, function, context);
  find_barrier_skips(function, context.program);
  pad_interface(function, definition);
  context.work.spend(16 * (function.parameters.size() + function.results.size()));
  return needs;
}

}  // namespace

Program load_program(const std::vector<std::string>& units, const LoadOptions& options) {
  syntax::ParseBudgets budgets;
  std::vector<syntax::Module> modules;
  modules.reserve(units.size());
  for (const std::string& text : units) modules.push_back(syntax::parse(text, budgets));

  Program program;
  Context context{program, Linker(modules, program, options.original), options.handlers};
  std::vector<Needs> needs;
  for (std::uint32_t unit = 0; unit < modules.size(); ++unit) {
    for (const syntax::Function& function : modules[unit].functions) {
      const auto index = static_cast<std::uint32_t>(needs.size());
      needs.push_back(load_function(context, unit, modules[unit], index, options));
      if (function.is_kernel) program.kernels.push_back({.unit = unit, .function = index});
    }
  }
  for (Kernel& kernel : program.kernels) {
    describe_kernel(kernel, modules[kernel.unit], needs, context);
  }
  return program;
}

Program load_program(const std::vector<std::string>& units) { return load_program(units, {}); }

}  // namespace warpbox::ptx
