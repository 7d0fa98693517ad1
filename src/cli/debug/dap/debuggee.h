// The program that an editor has launched: starts its moves, and tells the editor how they end.
#pragma once

#include <poll.h>

#include "cli/debug/dap/breakpoints.h"
#include "cli/debug/dap/inspector.h"
#include "cli/debug/dap/launch.h"
#include "cli/debug/dap/output.h"
#include "cli/debug/dap/threads.h"

namespace warpbox::cli::dap {

class Debuggee {
 public:
  /// Compiles the program, and starts nothing. Throws Error.
  Debuggee(const Launch& launch, Editor& editor, const Breakpoints& breakpoints);
  /// Kills it, and passes on its last output.
  ~Debuggee();

  Session& session() { return session_; }
  Inspector& inspector() { return inspector_; }
  bool never_stops() const { return never_stops_; }

  /// Does nothing if it has been started.
  void start();
  // These answer their request, now or when the move ends.
  /// Forwards, with the thread that `threadId` names.
  void move(const Request& request, debug::Command command);
  /// Undoes the last step. Where no step has led here, it goes to the thread's previous line.
  void step_back(const Request& request);
  /// Undoes moves until it is at a breakpoint again, or none is left.
  void reverse_continue(const Request& request);
  void go(const Request& request, const std::string& entries);
  /// Makes that the thread which has stopped.
  void refocus(const Request& request, const ThreadId& thread);
  void pause();

  /// When one of these is readable, `attend` has something to do.
  std::vector<pollfd> sources() const;
  void attend(bool stops_at_findings);

  Json threads() const;
  ThreadId thread_in(const Json& arguments) const;
  Json exception_info() const;

 private:
  struct Move {
    debug::Command command = debug::Command::Continue;
    bool repeats = false;  ///< It may go on past a stop, until the editor asks for a pause.
    /// A move that is often refused has its request answered when it ends.
    std::optional<Request> unanswered;
  };

  void begin(Move move, const std::string& text = {});
  void require_stop() const;
  void forward_output(bool has_ended = false);
  void end_move(bool stops_at_findings);
  void end_refused_move(const std::string& why);
  void answer_move(const base::Words& notes);
  void announce_stop(const char* usual_reason = "step");
  void announce_exit();

  Editor& editor_;
  const Breakpoints& breakpoints_;
  const std::string name_;
  const bool stops_on_entry_, never_stops_;
  base::Descriptor input_;
  OutputPipe output_, errors_;
  Session session_;
  Inspector inspector_;
  Threads threads_;

  bool has_started_ = false, has_ended_ = false;
  /// The last that the editor was told of. The session's changes with the focus.
  std::optional<debug::Stop> stop_;
  std::string headline_;  ///< Of the last finding: "error[race]: two threads ...".
  unsigned steps_ = 0;    ///< Those that have led to this stop, and can be undone.
  Move move_;
};

}  // namespace warpbox::cli::dap
