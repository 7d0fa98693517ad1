// Finds a mistake in an expression when it is typed, though it is only worked out later.
#pragma once

#include "debug/expression/expression.h"

namespace warpbox::cli {

/// What an expression is typed for.
enum class ExpressionUse : std::uint8_t { Value, Condition, Watch };

/// Throws debug::Refusal unless the condition makes sense at one of a breakpoint's statements.
void check_condition(const std::string& condition, const compile::DebugInfo& info,
                     const std::vector<std::uint32_t>& statements);

/// Throws debug::Refusal unless the expression makes sense somewhere in the program.
void check_anywhere(const std::string& expression, const compile::DebugInfo& info,
                    ExpressionUse use);

/// Whether it makes sense at that statement; with none, outside all functions.
bool makes_sense_at(const std::string& expression, const compile::DebugInfo& info,
                    std::optional<std::uint32_t> statement,
                    ExpressionUse use = ExpressionUse::Value);

}  // namespace warpbox::cli
