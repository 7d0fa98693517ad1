// warpbox-confine starts one program for the grader, takes away what it should not have, and
// watches its memory from outside. Everything here throws std::system_error when it fails: a
// program never starts with only part of its confinement.
#pragma once

#include <string>
#include <vector>

namespace warpbox::confine {

/// Exit statuses with a meaning of their own. A program that exits with a limit's is reported as 1.
enum Status { kOutOfTime = 120, kOutOfMemory, kOutOfDisk, kTooManyThreads, kCannotConfine };

/// Throws for a negative result, with errno.
long checked(long result, const std::string& action);

/// From now on this process reads and executes only beneath `reads`, and writes only beneath
/// `writes`. Paths that do not exist are left out.
void restrict_files(const std::vector<std::string>& reads, const std::vector<std::string>& writes);

/// From now on only the system calls of an ordinary computation work: no network, and no signal
/// to another process. A `tool`, such as a compiler, may also start other programs.
void restrict_system_calls(bool tool);

}  // namespace warpbox::confine
