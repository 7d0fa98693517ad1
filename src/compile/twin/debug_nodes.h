// Clang's debug information, as the text of LLVM IR has it: one node to a line, such as
//
//   !12 = !DILocalVariable(name: "i", scope: !9, file: !3, line: 7, type: !5)
//
// Fields that are zero or empty are left out, and so reading one that is missing is no error.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace warpbox::compile {

class DebugNodes;

class DebugNode {
 public:
  /// `text` is what follows "!12 = ".
  DebugNode(const DebugNodes& all, std::string_view text);

  /// "DILocalVariable". Empty for a list, and for the node that stands for none.
  std::string_view kind() const { return kind_; }
  /// As it is written.
  std::string_view field(std::string_view key) const;
  /// A negative one wraps around.
  std::uint64_t number(std::string_view key) const;
  std::string text(std::string_view key) const;
  /// `flag` is a name such as "DIFlagArtificial".
  bool has_flag(std::string_view flag) const;
  const DebugNode& link(std::string_view key) const;
  /// The members of a list.
  std::vector<const DebugNode*> members() const;

  /// The node itself, its scope, that one's scope, and so on.
  std::vector<const DebugNode*> scopes() const;
  /// The nearest of the scopes around it that is a function; null if there is none.
  const DebugNode* enclosing_function() const;
  /// With its namespaces and classes, as far out as a function.
  std::string qualified_name() const;

 private:
  const DebugNodes& all_;
  std::string_view kind_;
  std::vector<std::string_view> operands_;
};

/// It points into the text of the lines.
class DebugNodes {
 public:
  explicit DebugNodes(std::span<const std::string_view> lines);
  DebugNodes(const DebugNodes&) = delete;
  DebugNodes& operator=(const DebugNodes&) = delete;

  /// For text that starts as in "!12". Anything else gives an empty node.
  const DebugNode& operator[](std::string_view reference) const;
  const std::deque<DebugNode>& in_order() const { return nodes_; }

 private:
  DebugNode none_{*this, ""};
  std::deque<DebugNode> nodes_;
  std::unordered_map<std::uint64_t, const DebugNode*> by_number_;
};

/// The bits of a number such as "7", "-1" or "true".
std::uint64_t integer_bits(std::string_view number);

}  // namespace warpbox::compile
