#include "debug/replay/front_end.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <utility>

namespace warpbox::debug {
namespace {

// With no reports, which would be of half a run.
[[noreturn]] void end_without_user() {
  for (;;) raise(SIGKILL);
}

}  // namespace

Request FrontEnd::next_request() const {
  std::optional<Request> request = receive_request(socket);
  if (!request) end_without_user();
  return *request;
}

void FrontEnd::reply(const Reply& reply) const {
  if (!send(socket, reply)) end_without_user();
}

bool FrontEnd::listen() {
  bool has_changed = false;
  for (pollfd waiting{.fd = socket, .events = POLLIN}; poll(&waiting, 1, 0) > 0;) {
    const Request request = next_request();
    wants_pause |= request.command == Command::Pause;
    if (request.command != Command::SetStops) continue;
    set_stops(request);
    has_changed = true;
  }
  return has_changed;
}

std::set<unsigned> FrontEnd::ids() const {
  std::set<unsigned> all;
  for (const Breakpoint& point : breakpoints) all.insert(point.id);
  for (const Watchpoint& point : watchpoints) all.insert(point.id);
  return all;
}

void FrontEnd::set_stops(const Request& request) {
  const std::vector<Watchpoint> before = std::exchange(watchpoints, request.watchpoints);
  breakpoints = request.breakpoints;
  for (Watchpoint& point : watchpoints) {
    const auto known = std::ranges::find(before, point.id, &Watchpoint::id);
    if (known == before.end()) continue;
    if (!point.bound) point.bound = known->bound;
    point.has_warned = point.has_warned || known->has_warned;
  }
}

Request FrontEnd::with_stops(Request request) const {
  request.breakpoints = breakpoints;
  request.watchpoints = watchpoints;
  return request;
}

bool is_move(Command command) {
  using enum Command;
  return command == Continue || command == Next || command == Step || command == Finish ||
         command == Back || command == ReverseStep || command == Go;
}

}  // namespace warpbox::debug
