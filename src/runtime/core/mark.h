// Points in the work of streams.
#pragma once

#include <vector>

#include "runtime/core/clock.h"

namespace warpbox::runtime {

/// The end of one operation. A recorded event is one of these.
struct Mark {
  std::uint32_t stream = 0;
  std::uint64_t position = 0;
  Clock before;  ///< What is sure to finish before the operation starts.
  Clock clock;   ///< The same with the operation itself.
  bool done = false;
  double microseconds = 0;  ///< Modelled time at its end.
};
using Marks = std::vector<std::shared_ptr<Mark>>;

inline bool covers(const Clock& clock, const Mark& mark) {
  return mark.position <= clock.at(mark.stream);
}

}  // namespace warpbox::runtime
