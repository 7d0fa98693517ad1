// The program's own threads, as Linux shows them under /proc.
#pragma once

namespace warpbox::runtime {

/// The name of all threads that are ours, here and in the machine's pool.
inline constexpr const char* kThreadName = "warpbox-thread";

// Both are about threads other than the caller, and are false where /proc cannot be read.
bool program_has_other_threads();
/// Whether each waits, with no time limit, for a lock, a semaphore, a condition or another thread.
bool other_threads_are_blocked();

}  // namespace warpbox::runtime
