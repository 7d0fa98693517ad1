// The parts of a path, from std::filesystem. They are strings, since they end up in messages and
// commands.
#pragma once

#include <string>

namespace warpbox::base {

/// Absolute and free of links; empty if there is no such file.
std::string real_path(const std::string& path);
/// "a/b.cu" gives "a", "b.cu", "b" and ".cu".
std::string folder_of(const std::string& path);
std::string name_of(const std::string& path);
std::string stem_of(const std::string& path);
std::string extension_of(const std::string& path);

}  // namespace warpbox::base
