// The editor at the other end of our standard input and output.
#pragma once

#include <warpbox/basics.h>

#include "base/files/descriptor.h"
#include "cli/debug/dap/framing.h"

namespace warpbox::cli::dap {

class Editor {
 public:
  /// Takes both streams away, so that no stray print and no child can touch them. From now on
  /// standard input is empty, and standard output is standard error.
  Editor();

  /// Becomes readable when `receive` will not block.
  int descriptor() const { return input_.get(); }
  std::vector<Request> receive();
  bool is_gone() const { return is_gone_; }

  void respond(const Request& request, Json body);
  void refuse(const Request& request, const std::string& why);
  void tell(const char* event, Json body = Json::object());
  /// Adds to its console. The category is "stdout" or "stderr", or "console" for our own words.
  void print(const char* category, std::string_view text);

  /// The number that it gives to the first line, and to the first column.
  std::uint32_t first_line = 1, first_column = 1;
  std::uint32_t line_of(const SourceLocation& location) const;
  std::uint32_t column_of(const SourceLocation& location) const;

 private:
  void send(Json message);

  base::Descriptor input_, output_;
  RequestReader reader_;
  std::int64_t sent_ = 0;
  bool is_gone_ = false;
};

/// A Source of the protocol. Links are not followed, or the editor would open the file twice.
Json source_named(const std::string& file);

}  // namespace warpbox::cli::dap
