// The process of a program under the debugger, and the socket that leads to its emulator.
//
// The program forks copies of itself, which take turns at the socket, and its own children may hold
// it too. So the socket says nothing about the program's end: only the process does.
#pragma once

#include <sys/types.h>

#include <functional>

#include "base/files/descriptor.h"
#include "debug/protocol.h"

namespace warpbox::cli {

/// What becomes of the program's standard streams. It shares ours where one is -1.
struct ProgramStreams {
  int input = -1, output = -1, errors = -1;
};

struct ProgramEnd {
  int status = 0;  ///< As a shell has it: 128 + N after signal N.
  int signal = 0;
};

class StartedProgram {
 public:
  /// Calls `become` in a new process, which ends with the calling thread at the latest. `twin` is
  /// an open file with the twin's bytes. Throws Error.
  StartedProgram(const std::function<void()>& become, int twin, const ProgramStreams& streams);
  /// Kills it, and waits until its copies have gone.
  ~StartedProgram();

  /// If the program cannot take the request, it is killed.
  void send(const debug::Request& request);
  /// Nothing if the program ends instead.
  std::optional<debug::Reply> receive();
  /// Becomes readable when `receive` will not block.
  int descriptor() const { return events_.get(); }
  /// Once `receive` has given nothing.
  ProgramEnd ending() const { return ending_.value_or(ProgramEnd{}); }

 private:
  bool collect_children();
  void end();

  pid_t pid_ = 0;
  base::Descriptor socket_, far_end_, process_, events_;
  std::optional<ProgramEnd> ending_;
};

}  // namespace warpbox::cli
