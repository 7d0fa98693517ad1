// The end of the program. However it comes, findings are printed and reports are written once,
// and an error among the findings makes the exit status 66.
#pragma once

#include <exception>

namespace warpbox::runtime {

/// Installs the handlers for crashes, Ctrl-C and their kin.
void watch_for_endings();
/// Arranges to learn the status that the program passes to `exit`. Call it from the program's own
/// constructors or later: what a library registers before those runs too late.
void watch_exit_status();
/// Asked during a launch: false once the user has asked us to stop.
bool may_continue();

void flush_program_output();

/// These need the runtime's lock.
[[noreturn]] void end_with_error(const std::exception& error);
/// For a launch that will never finish.
[[noreturn]] void end_after_hang();

/// Leaves the heap, and allows the reports a few seconds, as a lock may be unusable too.
void begin_crash(int signal);
/// Needs the lock. Queued kernels still run, unless the crash came `in_call` to the runtime. It is
/// `explained` if it has a finding of its own.
[[noreturn]] void end_after_crash(bool in_call, bool explained);

/// Ends the process, past every handler.
[[noreturn]] void exit_at_once(int status);

}  // namespace warpbox::runtime
