// The passes that take one function from its syntax to its part of the Program, in order.
#pragma once

#include "ptx/alu/handlers.h"
#include "ptx/link.h"
#include "ptx/locations.h"
#include "ptx/passes/body.h"

namespace warpbox::ptx {

/// What the passes share while one program loads.
struct Context {
  Program& program;
  Linker linker;
  HandlerSet handlers;
  ConstantPool constants{program};
  Locations locations{program};
  Budget work{kMaxWork, "operations of analysis"};
  Budget instructions{kMaxInstructions, "instructions"};
};

struct ParameterLayout {
  std::vector<KernelParameter> parameters;
  std::uint32_t bytes = 0;  ///< Above kMaxParameterBytes, the layout is cut short.
};
ParameterLayout lay_out_parameters(const syntax::Function& kernel);

Body decode(Context& context, std::uint32_t unit, const syntax::Module& module,
            const syntax::Function& function);
/// A body that only says why the function cannot run.
Body refused_body(std::string reason, std::uint32_t location);

/// Drops unreachable blocks, and orders the rest so that divergent lanes meet again.
void arrange_blocks(Body& body, Budget& work);

/// Removes what a GPU's compiler would. Memory accesses all stay, in order.
void simplify(Body& body, Context& context);

/// Fills in Body::accesses.
void find_access_facts(Body& body, Context& context);

/// Replaces register numbers by rows, and sizes the function's frame. Throws Refusal.
void allocate_registers(Body& body, Function& function, Context& context);

/// What a kernel must know of each function that it may call.
struct Needs {
  std::vector<std::uint32_t> calls;  ///< Indices into Program::calls.
  std::vector<LaunchRow> launch_rows;
  std::vector<std::uint32_t> shared_variables;
  std::string dynamic_shared_name;
  std::string refusal;
  std::uint32_t refusal_location = 0;
};

/// Appends the function's code to the program.
Needs emit(Body& body, Function& function, Context& context);

/// Settles each BarrierSkip::Marked in the function's emitted code.
void find_barrier_skips(const Function& function, Program& program);

/// Gathers what the kernel's functions need. `needs` is indexed by function.
void describe_kernel(Kernel& kernel, const syntax::Module& module, const std::vector<Needs>& needs,
                     Context& context);

}  // namespace warpbox::ptx
