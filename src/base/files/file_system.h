// Reads files and looks after folders. For text that people wrote, see warpbox/text.h.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warpbox::base {

/// Nothing, with errno set, if the file cannot be read.
std::optional<std::string> read_file(const std::string& path);
/// For a file or a pipe that the user named. Throws UsageError, naming it and the cause, when it
/// cannot be read or holds more than `limit` bytes.
std::string read_named_file(const std::string& path, std::uint64_t limit);

bool exists(const std::string& path);
bool is_regular_file(const std::string& path);
/// Size, inode and times, which change with the file; empty if there is no such file.
std::string file_signature(const std::string& path);
bool make_folders(const std::string& path);
void remove_tree(const std::string& path);
/// The names in a folder, in no order; none if it cannot be read.
std::vector<std::string> list_folder(const std::string& path);

}  // namespace warpbox::base
