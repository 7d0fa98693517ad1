// What `warpbox debug` and the program under it say to each other, over a socket.
//
// The program starts by reading requests, and runs once one of them moves it. Each request gets one
// reply, except those marked otherwise. The reply to a move comes when the program stops. None
// comes if it ends instead.
#pragma once

#include "debug/expression/expression.h"

namespace warpbox::debug {

/// "SOCKET,TWIN": two open descriptors, the second of a file with compile::to_bytes of the twin.
inline constexpr const char* kDebuggerVariable = "WARPBOX_DEBUGGER";

struct Breakpoint {
  unsigned id = 0;
  std::vector<std::uint32_t> statements;  ///< All those of its line.
  std::string condition;                  ///< May be empty.
};

/// The bytes that a watchpoint has come to mean. Only the program's side fills this in.
struct Watched {
  std::uint32_t statement = 0;
  Place place;
  // Shared and local memory last no longer than their launch.
  std::uint64_t launch = 0;
  ThreadId thread;
  std::uint32_t depth = 0;  ///< Of that thread's call.
};

/// One that is set at a stop means the element that it names there and then. Any other is bound at
/// the first statement that has its names in scope.
struct Watchpoint {
  unsigned id = 0;
  std::string expression;
  std::optional<Watched> bound;
  bool has_warned = false;  ///< That it could not be bound.
};

enum class Command : std::uint8_t {
  // These may also be sent while the program runs, and get no reply then.
  SetStops,  ///< Replaces all `breakpoints` and `watchpoints`. A refusal changes nothing.
  Pause,     ///< Ends the move, in this launch or at the start of the next. Never has a reply.
  // Moves. Before the first launch, a step stops at its first statement.
  Continue,
  Next,
  Step,
  Finish,       ///< Until the call numbered `frame` returns.
  Back,         ///< Undoes the last move in this launch.
  ReverseStep,  ///< To the line that the thread in focus ran before, by running the launch again.
  Go,           ///< Plays the entries of --order in `text`.
  // Questions, at a stop. Expressions are in `text`, and see the call numbered `frame`.
  Focus,    ///< On `thread`. The reply has a `stop`.
  Frames,   ///< Innermost first.
  Warps,    ///< In `threads`, one for each group of lanes in the block in focus.
  Locals,   ///< In `values`: the parameters, then the other variables in scope.
  Print,    ///< One of `values`, and any remarks on it in `lines`.
  Members,  ///< `count` of them from `first`, in `values`.
  Lanes,
  Who,  ///< In `lines`.
};

struct Request {
  Command command = Command::Continue;
  std::string text;
  std::uint32_t frame = 0;
  std::uint64_t first = 0, count = 0;
  ThreadId thread;
  bool while_running = false;
  std::vector<Breakpoint> breakpoints;
  std::vector<Watchpoint> watchpoints;
};

/// Where a thread is.
struct ThreadPlace {
  ThreadId id;
  std::uint64_t index = 0;  ///< In the grid, as `go` counts.
  /// Into DebugInfo::statements; none before its start and after its end.
  std::optional<std::uint32_t> statement;
  std::uint32_t lanes = 0;  ///< Those of its warp that are there with it.
  std::uint32_t born = 0;   ///< All that its warp has.
  /// Empty if it is about to run that statement. Otherwise such as "waits at the barrier", "is
  /// about to write `v[0]`", "has not started" or "has finished".
  std::string state;
};

enum class StopReason : std::uint8_t { Breakpoint, Watchpoint, Step, Finding, Pause, Focus };

struct Stop {
  StopReason reason = StopReason::Step;
  unsigned id = 0;  ///< Of the breakpoint or watchpoint.
  std::string kernel;
  std::uint64_t launch = 0;  ///< From 1.
  Dim3 grid, block;
  ThreadPlace focus;
  std::vector<ThreadPlace> others;  ///< The other threads of a finding.
  /// Sentences to show first: what changed, the finding's headline, what each entry of `go` did.
  std::vector<std::string> notes;
};

struct Lane {
  ThreadId id;
  bool active = false;  ///< It is at the same place as the thread in focus.
  /// Empty if it has none there; `why` then says so in a few words.
  std::string value;
  std::string why;  ///< For a lane that is switched off: "at line 14", or "finished".
};

struct Reply {
  std::string refusal;  ///< If not empty, nothing has happened.
  std::optional<Stop> stop;
  std::vector<std::uint32_t> frames;  ///< Statements.
  std::vector<ThreadPlace> threads;
  std::vector<Shown> values;
  std::vector<Lane> lanes;
  std::vector<std::string> lines;
};

/// These return false, or nothing, once the other side has gone. None reads past its message, so
/// several processes can take turns at one socket.
bool send(int socket, const Request& request);
bool send(int socket, const Reply& reply);
std::optional<Request> receive_request(int socket);
std::optional<Reply> receive_reply(int socket);

}  // namespace warpbox::debug
