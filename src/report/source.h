// The user's source, and the part of a line that a site points at.
#pragma once

#include <map>

#include "report/report.h"

namespace warpbox::report {

/// Reads each file once, and finds its lines.
class Sources {
 public:
  explicit Sources(const SourceReader& reader) : reader_(reader) {}

  /// The file's lines without their ends; none if it cannot be read.
  const std::vector<std::string_view>& lines(const std::string& file);
  std::optional<std::string_view> line(const SourceLocation& location);

 private:
  struct File {
    std::string text;
    std::vector<std::string_view> lines;
  };
  const SourceReader& reader_;
  std::map<std::string, File> files_;
};

/// Bytes [begin, end) of a line.
struct Span {
  std::size_t begin = 0, end = 0;
};

/// The expression at Clang's column, which counts bytes from 1. Column 0 means the whole line.
Span expression_at(std::string_view line, std::uint32_t column);

/// The site that a finding's location names: a race's later access, or else the first with a line.
/// Null when no site has a line.
const Site* primary_site(const Finding& finding);

}  // namespace warpbox::report
