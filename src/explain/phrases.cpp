#include "explain/phrases.h"

#include <fmt/core.h>

namespace warpbox::explain {

std::string thread_text(const ThreadId& id) {
  return fmt::format("thread ({},{},{}) of block ({},{},{})", id.thread.x, id.thread.y, id.thread.z,
                     id.block.x, id.block.y, id.block.z);
}

const char* access_verb(AccessKind access) {
  if (access == AccessKind::Atomic) return "updated atomically";
  return access == AccessKind::Write ? "written" : "read";
}

std::string done_by(std::string_view verb, const ThreadId& id) {
  return fmt::format("{} by {}", verb, thread_text(id));
}

void relabel(Site& site, std::string_view verb) {
  site.label = done_by(verb, site.thread.value_or(ThreadId{}));
}

}  // namespace warpbox::explain
