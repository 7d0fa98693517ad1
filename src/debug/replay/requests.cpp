// The part of Rehearsal that answers the user at a stop.
#include <unistd.h>

#include "debug/replay/rehearsal.h"

namespace warpbox::debug {

Stop Rehearsal::describe_stop() {
  const machine::Launch& launch = script_.setup.launch;
  Stop shown{.reason = why_.reason,
             .id = why_.id,
             .kernel = launch.kernel->name,
             .launch = number_,
             .grid = launch.config.grid,
             .block = launch.config.block,
             .focus = inspector_.place_of(focus_),
             .notes = std::exchange(why_.notes, {})};
  for (const ThreadRef& other : others_) shown.others.push_back(inspector_.place_of(other));
  return shown;
}

void Rehearsal::stop(const ThreadRef& focus, const Halt& why) {
  focus_ = focus;
  why_ = why;
  why_.notes.insert(why_.notes.begin(), script_.goal.notes.begin(), script_.goal.notes.end());
  front_end_.wants_pause = false;
  spots_.reset();
  if (std::exchange(script_.goal, {}).kind != Goal::Kind::AnyStop) arm();
  front_end_.reply({.stop = describe_stop()});
  for (bool goes_on = false; !goes_on;) {
    try {
      goes_on = obey(front_end_.next_request());
    } catch (const Refusal& refusal) {
      front_end_.reply({.refusal = refusal.what()});
    }
  }
  inspector_.forget_past();
  others_.clear();
}

bool Rehearsal::obey(const Request& request) {
  switch (request.command) {
    case Command::Pause: break;  // It has crossed with the stop.
    case Command::SetStops: change_stops(request); break;
    case Command::Continue:
    case Command::Next:
    case Command::Step:
    case Command::Finish: return start_move(request.command, request.frame);
    case Command::Back: go_back(); break;
    case Command::ReverseStep: reverse_step(); break;
    case Command::Go: go_by_hand(request); break;
    case Command::Focus: {
      const ThreadRef chosen = inspector_.find_thread(request.thread);
      std::ranges::replace(others_, chosen, focus_);
      focus_ = chosen;
      Stop shown = describe_stop();
      shown.reason = StopReason::Focus;
      front_end_.reply({.stop = shown});
      break;
    }
    default: front_end_.reply(inspector_.answer(request, focus_));
  }
  return false;
}

void Rehearsal::change_stops(const Request& request) {
  Request bound = request;
  for (Watchpoint& point : bound.watchpoints) {
    if (request.while_running ||
        std::ranges::count(front_end_.watchpoints, point.id, &Watchpoint::id) != 0) {
      continue;
    }
    const Call call = inspector_.call_of(focus_, request.frame);
    point.bound = watches_.bind(point.expression, inspector_.twin_of(focus_), focus_.lane, call);
  }
  front_end_.set_stops(bound);
  arm();
  if (!request.while_running) front_end_.reply({});
}

bool Rehearsal::start_move(Command move, std::uint32_t frame) {
  if (move == Command::Continue && (!has_stops_ || has_ended_)) end({.command = move});
  if (move != Command::Continue) {
    if (follower_.is_unfollowed(focus_.block))
      throw Refusal(std::string("the thread in focus ") + kUnfollowed);
    const TwinWarp* warp = follower_.warp_of(focus_);
    if (warp != nullptr ? !has_lane(warp->alive, focus_.lane)
                        : follower_.has_started(focus_.block)) {
      throw Refusal(
          "the thread in focus has finished; go `back`, choose another `thread`, or `continue`");
    }

    const std::vector<Call> calls =
        warp != nullptr ? calls_of(twin_, *warp, focus_.lane) : std::vector<Call>{};
    if (move == Command::Finish && calls.size() < std::size_t{frame} + 2) {
      throw Refusal("this is the kernel itself, which has no caller to go back to; use `continue`");
    }
    step_depth_ = calls.empty() ? 0 : calls[move == Command::Finish ? frame : 0].depth;
  }
  if (const std::optional<Request> woken = snapshots_.take()) {
    front_end_.set_stops(*woken);
    arm();
    front_end_.reply({.stop = describe_stop()});
    return false;
  }
  move_ = move;
  ++moves_;
  return true;
}

void Rehearsal::go_back() {
  if (!snapshots_.is_empty()) snapshots_.go_back(front_end_.with_stops({}));
  if (!script_.by_hand.empty() && moves_ == 0) end({.command = Command::Back});
  throw Refusal(
      "there is no move to undo in this launch; `reverse-step` goes to this thread's previous "
      "line");
}

void Rehearsal::reverse_step() {
  const ThreadPlace place = inspector_.place_of(focus_);
  const TwinWarp& warp = inspector_.twin_of(focus_);
  if (follower_.warp_of(focus_) == nullptr && !place.statement) {
    throw Refusal("the thread in focus is not on an SM, so it has no previous line");
  }
  // From the middle of a line, it goes to the start of that one.
  const std::uint64_t count = warp.lines_entered[focus_.lane] - (place.state.empty() ? 1 : 0);
  if (count == 0) throw Refusal("this is the thread's first line");
  end({.command = Command::ReverseStep, .count = count, .thread = place.id});
}

void Rehearsal::go_by_hand(const Request& request) {
  if (!script_.can_change_order) {
    throw Refusal("it is too late to choose this launch's order: stop in it at a breakpoint first");
  }
  if (script_.by_hand.ends_with("stale"))
    throw Refusal("nothing can follow `stale`; go `back` first");
  const std::string problem = order_refusal(script_.setup.launch, request.text);
  if (!problem.empty()) throw Refusal(problem);
  end(request);
}

void Rehearsal::end(const Request& request) {
  send(script_.result_socket, front_end_.with_stops(request));
  _exit(0);
}

}  // namespace warpbox::debug
