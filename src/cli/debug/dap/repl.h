// The editor's debug console. It takes expressions, and those of the terminal's commands that an
// editor has no button for.
#pragma once

#include "cli/debug/dap/inspector.h"
#include "cli/debug/terminal/instruction.h"

namespace warpbox::cli::dap {

/// Nothing for an expression, which wins: a variable may be called `block`. Throws debug::Refusal
/// for a command that is mistyped, or that the console does not take.
std::optional<Instruction> console_command(const std::string& line, const Session& session,
                                           const Inspector::Call& call);

/// For a command that moves neither the program nor the focus.
std::string console_answer(const Instruction& command, Session& session,
                           const Inspector::Call& call);

/// The body of the response to `completions`.
Json console_completions(const Json& arguments, const Editor& editor, const Session& session,
                         const Inspector::Call& call);

}  // namespace warpbox::cli::dap
