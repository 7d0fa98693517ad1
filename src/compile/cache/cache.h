// The compile cache: results by the content that they were made from.
//
// An entry is two files. KEY-STAMP holds the result and never changes. KEY names it, and lists the
// files that went into it with a fingerprint of each. Both appear by rename, the result first, so
// another process, a kill or a full disk can cost a compilation but never give half a result.
// Nothing is locked.
#pragma once

#include <ctime>
#include <optional>

#include "base/strings.h"

namespace warpbox::compile {

/// A file that a result depends on, as it was then.
struct Input {
  std::string path, fingerprint;
};

/// By size and time: for files that only a package manager changes.
Input installed_input(const std::string& path);
/// By content, or by its absence: for the user's files. Nothing if it has changed since `start`,
/// because there is then no telling which version the compiler read.
std::optional<Input> edited_input(const std::string& path, timespec start);
/// The clock that files are stamped with.
timespec file_clock();

struct CacheEntry {
  std::string path;  ///< Of the result.
  std::string warnings;
  std::vector<Input> inputs;
};

/// The entry under this key, if its inputs are unchanged.
std::optional<CacheEntry> find_in_cache(const std::string& key);

/// Nothing, with errno set, if no cache folder takes it. Older entries make room.
std::optional<CacheEntry> store_in_cache(const std::string& key, std::string_view result,
                                         const std::string& warnings,
                                         const std::vector<Input>& inputs, bool executable = false);

/// The user's cache folder, then the one under TMPDIR that stands in when that takes no files.
base::Words cache_folders();
bool is_in_cache(const std::string& path);
/// From WARPBOX_CACHE_MB. Throws UsageError.
std::uint64_t cache_limit_bytes();

}  // namespace warpbox::compile
