// Going back, by frozen copies of the process.
//
// Before each move the rehearsal forks. The copy sleeps, and shares all memory that the move leaves
// alone. To go back is to wake it and to end, which takes no longer in a large launch.
#pragma once

#include <deque>

#include "debug/protocol.h"

namespace warpbox::debug {

/// Forks, with a socket between the two. Throws Refusal if the system has no room for that.
struct Fork {
  Fork();

  bool is_child() const { return child == 0; }

  int child = 0;
  int socket = -1;
};

class Snapshots {
 public:
  /// Returns nothing. When the copy is woken, it returns there too, with the message of `go_back`.
  std::optional<Request> take();
  bool is_empty() const { return sockets_.empty(); }
  [[noreturn]] void go_back(const Request& message);

 private:
  std::deque<int> sockets_;  ///< Oldest first. A copy ends when its socket closes.
};

}  // namespace warpbox::debug
