// The numbered metadata of a module, for the rewrites that read it, or mark source locations.
#pragma once

#include <unordered_map>

#include "compile/ir/ir_text.h"

namespace warpbox::compile {

/// Whether the text starts as "!12" does.
bool is_numbered_metadata(std::string_view line);
/// Undoes the \C3\A9 of LLVM's strings.
std::string unescape(std::string_view text);

/// The text after "!12 = ", by number.
using Metadata = std::unordered_map<std::uint64_t, std::string>;
Metadata read_metadata(const IrLines& lines);
/// The numbers in a list such as "!{!3, !4}", whose own number the text starts with.
std::vector<std::uint64_t> members_of(const Metadata& metadata, std::string_view number);

/// Where an instruction comes from. The line is 0 if that is unknown.
struct IrLocation {
  std::string file;
  std::uint64_t line = 0, column = 0;
  std::uint64_t mark = 0;  ///< What has been added to its column.
};

/// The main file, for what only the source can tell.
class SourceText {
 public:
  SourceText(std::string_view path, std::string_view text);

  std::string_view text() const { return text_; }
  /// `npos` for a location in another file, or if the file renumbers its lines.
  std::size_t offset_of(const IrLocation& location) const;

 private:
  std::string_view path_, text_;
  std::vector<std::string_view> lines_;
};

/// Makes marked copies of locations, as one location serves many instructions.
class Marker {
 public:
  explicit Marker(const IrLines& lines);

  IrLocation location_of(std::string_view line) const;
  /// Replaces any mark that the instruction had.
  void mark(std::string& line, unsigned flag);
  /// The new locations, for the end of the module.
  const IrLines& added() const { return added_; }

 private:
  Metadata metadata_;
  std::uint64_t next_ = 0;
  IrLines added_;
};

}  // namespace warpbox::compile
