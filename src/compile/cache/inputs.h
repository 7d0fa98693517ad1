// What a compilation depended on, so that the cache can tell when its result is out of date.
//
// That is the files that Clang read, and also the absence of files that it would have read instead.
#pragma once

#include "base/strings.h"
#include "compile/cache/cache.h"
#include "compile/driver/source.h"
#include "compile/driver/toolchain.h"

namespace warpbox::compile {

/// Flags that make Clang list the files it reads in `path`, and the files in such a list.
base::Words dependency_flags(const std::string& path);
base::Words read_dependencies(const std::string& path);

/// For a run of Clang that began at `start` and read `files`. Nothing if they are not known for
/// sure, as when one has been saved since.
std::optional<std::vector<Input>> inputs_of(const Toolchain& toolchain, const Source& source,
                                            const base::Words& flags, const base::Words& files,
                                            timespec start);

}  // namespace warpbox::compile
