// Writes a file so that a full disk or a kill never leaves half of one under its name.
#pragma once

#include <string>
#include <string_view>

namespace warpbox::base {

/// Replaces a regular file in one step, and keeps its permissions and any link to it. A pipe or a
/// device such as /dev/stdout is written in place. `executable` is for a file that is new.
/// Throws UsageError with the path and the cause.
void write_file(const std::string& path, std::string_view bytes, bool executable = false);

/// For a folder of our own: puts a new file in place of whatever has the name, in one step.
/// False, with errno set, on failure.
bool try_replace_file(const std::string& path, std::string_view bytes, bool executable = false);

/// Why the file could not be written, as an errno; 0 if it could. Creates and truncates nothing,
/// so it can be asked before a long run.
int write_obstacle(const std::string& path);
/// Throws UsageError if there is an obstacle.
void check_writable(const std::string& path);

/// Whether people write such files by hand. No report may have the name: whoever takes `--json`
/// for a switch and types `--json exercise.cu` must not lose their work.
bool has_source_ending(std::string_view path);

}  // namespace warpbox::base
