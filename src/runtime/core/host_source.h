// What the text of the host code says about a call: the name it gives an allocation, and whether
// it throws the result away. When the text is missing or unclear, the answers accuse nobody.
#pragma once

#include <map>

#include "runtime/core/call.h"

namespace warpbox::runtime {

SourceLocation location_of(const Call& call);

class HostSource {
 public:
  /// Remembers the current folder, since the program may leave it.
  HostSource();

  const std::optional<std::string>& text(const std::string& file);
  /// For `cudaMalloc((void**)&d_v, bytes)`, the name `d_v` and the line.
  const AllocationLabel& label(const Call& call);
  /// Whether the call is a statement of its own.
  bool discards_result(const Call& call);

 private:
  /// The file's text before and after the place of the call.
  std::pair<std::string_view, std::string_view> around(const Call& call);

  std::string start_folder_;
  std::map<std::string, std::optional<std::string>> texts_;
  std::map<const void*, AllocationLabel> labels_;
};

}  // namespace warpbox::runtime
