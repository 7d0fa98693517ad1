// The user's side of the socket, and what it has asked for so far.
#pragma once

#include <set>

#include "debug/protocol.h"

namespace warpbox::debug {

struct FrontEnd {
  int socket = -1;
  std::vector<Breakpoint> breakpoints;
  std::vector<Watchpoint> watchpoints;
  bool wants_pause = false;

  /// These end the process if the other side has gone.
  Request next_request() const;
  void reply(const Reply& reply) const;
  /// Takes what has come while the program runs. Returns whether that has changed the stops.
  bool listen();

  std::set<unsigned> ids() const;
  /// Takes the stops of a request. A watchpoint that it had before stays bound as it was.
  void set_stops(const Request& request);
  /// The request with these stops in it, for another process to go on with.
  Request with_stops(Request request) const;
};

bool is_move(Command command);

}  // namespace warpbox::debug
