// A private folder for files that nobody needs afterwards.
#pragma once

#include <string>
#include <string_view>

#include "base/files/descriptor.h"

namespace warpbox::base {

/// Removed with everything in it. If the process is killed first, a later process removes it.
class TemporaryFolder {
 public:
  /// Under TMPDIR unless a parent is given. Throws UsageError.
  explicit TemporaryFolder(const std::string& parent = "");
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::string& path() const { return path_; }
  std::string file(std::string_view name) const { return path_ + "/" + std::string(name); }

 private:
  std::string path_;
  Descriptor in_use_;  ///< Holds a lock on the folder.
};

}  // namespace warpbox::base
