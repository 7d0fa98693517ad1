// From the files, lines and functions that a user names to the statements of the twin.
//
// What cannot be found is a debug::Refusal, which says why.
#pragma once

#include "base/strings.h"
#include "compile/twin/debug_info.h"

namespace warpbox::cli {

/// Where a breakpoint stands. A template has a line's statements once for each instance.
struct CodePlace {
  SourceLocation location;
  std::vector<std::uint32_t> statements;
};

class SourceIndex {
 public:
  /// Reads the files now, so that later edits do not shift what is shown. `info` must outlive this.
  SourceIndex(const compile::DebugInfo& info, const base::Words& program_files);

  /// The name that the statements use for any path to a file, or for the end of one. An empty path
  /// stands for the program's first file with device code.
  std::string file_named(const std::string& path) const;
  base::Words files() const;
  /// None for a file that could not be read.
  const base::Words& lines(const std::string& file) const;
  /// Those that have been saved with another text since.
  base::Words changed_files() const;

  /// A line without a statement moves on to the next in its function.
  CodePlace at_line(const std::string& path, std::uint32_t line) const;
  /// The first statement of each function of that name, which may leave out its namespace, its
  /// class and its template arguments.
  CodePlace in_function(const std::string& name) const;
  /// Each once, without template arguments.
  base::Words function_names() const;

 private:
  const compile::SourceFunction* function_around(const std::string& file, std::uint32_t line) const;
  std::uint32_t line_to_stop_at(const compile::SourceFunction& function, std::uint32_t line) const;
  const compile::SourceFunction& function_declared_at(const std::string& file,
                                                      std::uint32_t line) const;

  const compile::DebugInfo& info_;
  std::string first_file_;
  std::map<std::string, base::Words> files_;
};

}  // namespace warpbox::cli
