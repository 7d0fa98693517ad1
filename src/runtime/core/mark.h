// Points in the work of streams, as vector clocks.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace warpbox::runtime {

using Clock = std::vector<std::uint64_t>;

inline bool covers(const Clock& clock, std::size_t stream, std::uint64_t position) {
  return position <= (stream < clock.size() ? clock[stream] : 0);
}

/// The end of one operation. A recorded event is one of these.
struct Mark {
  std::uint32_t stream = 0;
  Clock clock;  ///< Includes the operation itself.
  bool done = false;
  double microseconds = 0;  ///< Modelled time at its end.

  std::uint64_t position() const { return clock[stream]; }
};
using Marks = std::vector<std::shared_ptr<Mark>>;

}  // namespace warpbox::runtime
