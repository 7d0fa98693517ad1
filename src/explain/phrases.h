// Phrases that findings of every kind share.
#pragma once

#include <warpbox/kinds.h>

#include <string_view>

#include "check/memory/memory_details.h"

namespace warpbox::explain {

inline constexpr const char* kPitchHelp =
    "step from row to row by the pitch, which counts bytes: `(T*)((char*)p + y * pitch) + x`";

/// "thread (5,0,0) of block (1,0,0)"
std::string thread_text(const ThreadId& id);
/// "read", "written" or "updated atomically".
const char* access_verb(AccessKind access);
/// "the result is tested", and the like.
const char* use_verb(check::UndefinedUse use);
/// "VERB by THREAD"
std::string done_by(std::string_view verb, const ThreadId& id);
/// Says what the site's thread did, where that was no read or write.
void relabel(Site& site, std::string_view verb);

}  // namespace warpbox::explain
