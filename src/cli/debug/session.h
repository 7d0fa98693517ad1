// One program under the debugger, as both front ends see it.
//
// The program is a child process, whose emulator answers the requests of debug/protocol.h. Every
// call here throws debug::Refusal for what cannot be done, and the session goes on.
#pragma once

#include <functional>
#include <memory>

#include "cli/programs/program_arguments.h"
#include "debug/protocol.h"
#include "gpu/settings.h"

namespace warpbox::cli {

/// A breakpoint or a watchpoint, as the user has set it.
struct StopPoint {
  unsigned id = 0;
  SourceLocation location;  ///< Of a breakpoint: the line that it has moved to, if it had to.
  std::string condition;
  std::string watched;  ///< The expression of a watchpoint.
};

/// What becomes of the program's standard streams. It shares ours where one is -1.
struct ProgramStreams {
  int input = -1, output = -1, errors = -1;
};

class Session {
 public:
  /// Compiles the program and its twin, and starts nothing. Throws CompileError or UsageError.
  Session(ProgramArguments program, const Settings& settings, ProgramStreams streams = {});
  /// Kills the program, if it is there.
  ~Session();

  const compile::DebugInfo& info() const;

  /// `file` may be empty for the first one, or any path to a source file. A line without a
  /// statement moves on to the next in its function. These four also work while the program runs.
  StopPoint break_at(const std::string& file, std::uint32_t line, const std::string& condition);
  StopPoint watch(const std::string& expression);
  void remove(unsigned id);
  const std::vector<StopPoint>& stop_points() const;

  /// Kills the program, if it is there. The next move starts it again.
  void kill();
  /// Starts a move, and the program too if it is not there.
  void move(debug::Command command, const std::string& text = {});
  bool is_running() const;
  /// While it runs: this becomes readable when `wait` will not block.
  int descriptor() const;
  /// Asks it to stop. Safe to call from a signal handler.
  void pause();
  /// For the end of the move. Nothing if the program has ended; `exit_status` then says how.
  std::optional<debug::Stop> wait();
  /// 128 + N after signal N. Nothing until it has ended by itself.
  std::optional<int> exit_status() const;

  /// Nothing unless the program is stopped.
  const std::optional<debug::Stop>& stop() const;
  /// For the questions of the protocol. One that moves the focus also changes `stop`.
  debug::Reply ask(const debug::Request& request);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warpbox::cli
