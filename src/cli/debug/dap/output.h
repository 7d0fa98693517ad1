// What is printed while an editor listens, on its way to the editor's console.
#pragma once

#include "cli/debug/dap/editor.h"

namespace warpbox::cli::dap {

/// One of the program's output streams.
class OutputPipe {
 public:
  OutputPipe(Editor& editor, const char* category) : editor_(editor), category_(category) {}

  int write_end() const { return pipe_.write.get(); }
  int read_end() const { return pipe_.read.get(); }
  /// Passes on what is in the pipe now, and never waits. The first bytes of a character are kept
  /// until the rest comes, unless the program `has_ended`.
  void forward(bool has_ended = false);

 private:
  Editor& editor_;
  const char* category_;
  base::Pipe pipe_;
  std::string kept_;
};

/// Collects our own standard error while it lives, such as the compiler's warnings, and then
/// passes that on.
class OwnErrors {
 public:
  explicit OwnErrors(Editor& editor);
  ~OwnErrors();

 private:
  Editor& editor_;
  /// A file, since we would block on a full pipe that only we read.
  base::Descriptor file_, original_;
};

}  // namespace warpbox::cli::dap
