// Which allocations a launch could race on at all.
//
// Most memory is only read, or only updated with atomics. The decoder knows which parameters each
// address is computed from, so that can be seen before the launch starts, and such memory needs no
// shadow.
#pragma once

#include <vector>

#include "machine/events.h"

namespace warpbox::check {

class ConflictFilter {
 public:
  void start_launch(const machine::Launch& launch);
  bool may_race(const machine::Allocation& allocation) const;

 private:
  /// The kinds of access made through one pointer.
  struct Uses {
    bool weak = false, writes = false;
    /// Strong accesses that can still go wrong among themselves: a narrow scope, a volatile update.
    bool fragile = false;
    unsigned sizes = 0;  ///< One bit for each.

    void add(const Uses& other);
  };

  std::vector<std::pair<DevicePointer, Uses>> pointers_;
  Uses anywhere_;
};

}  // namespace warpbox::check
