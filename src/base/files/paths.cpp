#include "base/files/paths.h"

#include <filesystem>

namespace warpbox::base {

namespace fs = std::filesystem;

std::string real_path(const std::string& path) {
  std::error_code ignored;
  return fs::canonical(path, ignored);
}

std::string folder_of(const std::string& path) {
  const std::string folder = fs::path(path).parent_path();
  return folder.empty() ? "." : folder;
}

std::string name_of(const std::string& path) { return fs::path(path).filename(); }
std::string stem_of(const std::string& path) { return fs::path(path).stem(); }
std::string extension_of(const std::string& path) { return fs::path(path).extension(); }

}  // namespace warpbox::base
