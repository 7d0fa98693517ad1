// Lets one process at a time change a folder.
#pragma once

#include "base/files/descriptor.h"

namespace warpbox::base {

/// The kernel releases the lock however the process ends, so there is never a stale one.
class FolderLock {
 public:
  /// Waits for the lock. Throws UsageError if the folder cannot be opened.
  explicit FolderLock(const std::string& folder);

 private:
  Descriptor folder_;
};

}  // namespace warpbox::base
