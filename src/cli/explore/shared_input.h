// Gives every run of a program the same standard input.
//
// Nobody can tell beforehand whether a program will read, and an open pipe that nobody writes to
// must hold nothing up. So each run gets a pipe of its own, and our input is read only to fill
// that.
#pragma once

#include <warpbox/compile.h>

#include <mutex>
#include <optional>

namespace warpbox::cli {

class SharedInput {
 public:
  SharedInput();

  /// `run_tool`, with the input. Any number of threads may call it. Throws UsageError if the
  /// program reads past the limit.
  ToolResult run(ToolCall call);

 private:
  void feed(int pipe);
  /// What follows `offset`. Empty if more may come, and nothing at the end.
  std::optional<std::string> read_from(std::size_t offset);

  std::mutex mutex_;  // Guards the rest.
  std::string bytes_;
  bool has_ended_ = false;
  bool is_file_ = false;  ///< Then it was read whole, and runs get one in which they can seek.
};

}  // namespace warpbox::cli
