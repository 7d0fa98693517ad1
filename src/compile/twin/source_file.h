// What the debug information leaves out, and only a file's text can tell: where each statement and
// each block ends, and how `extern __shared__` arrays and structured bindings are declared.
// Brackets and semicolons are enough for that, so nothing here parses C++.
#pragma once

#include <functional>
#include <optional>

#include "compile/ir/ir_metadata.h"
#include "compile/twin/debug_nodes.h"

namespace warpbox::compile {

class SourceFile {
 public:
  static constexpr std::size_t kUnknown = std::string_view::npos;

  /// What lies between a pair of braces, or the whole file.
  struct Block {
    std::size_t end = kUnknown;  ///< The offset of its `}`.
    std::uint32_t first_line = 0, last_line = 0;
    bool is_namespace = true;
  };
  struct ExternShared {
    std::string name, element;  ///< "tile" and "unsigned int".
    std::size_t offset = 0;
    std::uint32_t line = 0;
  };

  SourceFile(std::string name, bool library, std::string text);
  SourceFile(const SourceFile&) = delete;
  SourceFile& operator=(const SourceFile&) = delete;

  /// kUnknown if the text is not at hand, or renumbers its lines.
  std::size_t offset_of(std::uint64_t line, std::uint64_t column) const;
  /// Of that name on that line, or else of the line.
  std::size_t offset_of_name(std::uint64_t line, std::string_view name) const;
  std::string_view word_at(std::size_t offset) const;
  /// A number that all of a statement has, and its neighbours have not. The head of an `if` or a
  /// loop is a statement, and so is the brace that closes a block.
  std::size_t statement_at(std::size_t offset) const { return stretch_at(offset).statement; }
  const Block& block_at(std::size_t offset) const { return blocks_[stretch_at(offset).block]; }
  /// The names in `auto [a, b]`, for the offset of its `[`.
  std::vector<std::string_view> bindings_at(std::size_t offset) const;
  /// Whether one of such names is at the offset.
  bool is_binding(std::size_t offset) const { return bindings_.contains(offset); }
  /// In the order of the text.
  const std::vector<ExternShared>& extern_shared() const { return extern_shared_; }

  const std::string path;  ///< As in findings.
  const bool is_library;

 private:
  /// Text from `begin` to the next stretch, all in one statement.
  struct Stretch {
    std::size_t begin = 0, statement = 0, block = 0;
  };
  class Scanner;
  const Stretch& stretch_at(std::size_t offset) const;

  std::string text_;
  SourceText lines_;
  std::vector<Stretch> stretches_{Stretch{}};
  std::vector<Block> blocks_{Block{}};
  std::vector<ExternShared> extern_shared_;
  std::map<std::size_t, std::size_t> bindings_;  ///< From each name to its `[`.
};

/// The files of one unit, each read when it is first asked for.
class SourceFiles {
 public:
  /// Gives the text of a file of the user's, which is empty if it cannot be read. Nothing for a
  /// library's header.
  using Reader = std::function<std::optional<std::string>(const std::string& path)>;

  explicit SourceFiles(Reader reader) : read_(std::move(reader)) {}

  /// The one that the node's `file` names. A node without counts as a library's.
  const SourceFile& of(const DebugNode& node);
  const std::map<std::string, SourceFile>& read_so_far() const { return by_path_; }

 private:
  Reader read_;
  std::map<std::string, SourceFile> by_path_;
  std::unordered_map<const DebugNode*, const SourceFile*> by_node_;
};

}  // namespace warpbox::compile
