// One program under the debugger, as both front ends see it.
//
// The program is a child process, whose emulator answers the requests of debug/protocol.h. Every
// call here throws debug::Refusal for what cannot be done, and the session goes on.
#pragma once

#include <memory>

#include "cli/debug/source_index.h"
#include "cli/debug/started_program.h"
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

class Session {
 public:
  /// Compiles the program and its twin, and starts nothing. Throws CompileError or UsageError.
  Session(ProgramArguments program, const Settings& settings, ProgramStreams streams = {});
  /// Kills the program, if it is there.
  ~Session();

  const compile::DebugInfo& info() const;
  const SourceIndex& sources() const;

  /// `file` may be empty for the first one, or any path to a source file. A line without a
  /// statement moves on to the next in its function. These five also work while the program runs.
  StopPoint break_at(const std::string& file, std::uint32_t line, const std::string& condition);
  /// Before the first statement of each function with that name.
  StopPoint break_in(const std::string& function, const std::string& condition);
  /// At a stop, the expression sees the call numbered `frame`.
  StopPoint watch(const std::string& expression, std::uint32_t frame = 0);
  void remove(unsigned id);
  const std::vector<StopPoint>& stop_points() const;

  /// Kills the program, if it is there. The next move starts it again.
  void kill();
  /// Starts a move, and the program too if it is not there. `frame` is the call to `Finish`.
  void move(debug::Command command, const std::string& text = {}, std::uint32_t frame = 0);
  /// Whether a run has taken input from a pipe, which cannot give it again.
  bool has_used_up_input() const;
  bool is_running() const;
  /// While it runs: this becomes readable when `wait` will not block.
  int descriptor() const;
  /// Asks it to stop, if it runs. Host code takes no notice until its next launch.
  void pause();
  /// For the end of the move. Nothing if the program has ended; `ending` then says how. A
  /// move that is refused leaves the program where it was.
  std::optional<debug::Stop> wait();
  /// Nothing until it has ended by itself.
  std::optional<ProgramEnd> ending() const;

  /// Nothing unless the program is stopped.
  const std::optional<debug::Stop>& stop() const;
  /// For the questions of the protocol. One that moves the focus also changes `stop`.
  debug::Reply ask(const debug::Request& request);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warpbox::cli
