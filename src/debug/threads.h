// How the debugger names and counts threads, on both sides of its socket.
#pragma once

#include <warpbox/basics.h>

#include <string>

namespace warpbox::debug {

/// "(3,0,0)".
std::string triple_text(Dim3 at);
/// "thread (3,0,0) of block (1,0,0)".
std::string thread_text(Dim3 thread, Dim3 block);
/// The shortest command that reaches it, in backticks.
std::string focus_command(Dim3 thread, Dim3 block);

/// Of a thread in its block, or of a block in its grid.
std::uint64_t linear_index(Dim3 at, Dim3 shape);

}  // namespace warpbox::debug
