#include "compile/twin/debug_nodes.h"

#include "base/strings.h"
#include "compile/ir/ir_metadata.h"

namespace warpbox::compile {

std::uint64_t integer_bits(std::string_view number) {
  if (number == "true") return 1;
  return number.starts_with('-') ? 0 - base::leading_number(number.substr(1))
                                 : base::leading_number(number);
}

DebugNode::DebugNode(const DebugNodes& all, std::string_view text) : all_(all) {
  text = base::after(text, "!");
  const std::size_t bracket = text.find_first_of("({");
  if (bracket == std::string_view::npos) return;
  kind_ = text.substr(0, bracket);
  operands_ = split_operands(text.substr(bracket + 1));
}

std::string_view DebugNode::field(std::string_view key) const {
  if (kind_.empty()) return {};
  for (const std::string_view operand : operands_) {
    if (operand.starts_with(key) && operand.substr(key.size()).starts_with(": ")) {
      return operand.substr(key.size() + 2);
    }
  }
  return {};
}

std::uint64_t DebugNode::number(std::string_view key) const { return integer_bits(field(key)); }

std::string DebugNode::text(std::string_view key) const {
  return unescape(base::between(field(key), "\"", "\""));
}

bool DebugNode::has_flag(std::string_view flag) const {
  return base::is_one_of(flag, field("flags"));
}

const DebugNode& DebugNode::link(std::string_view key) const { return all_[field(key)]; }

std::vector<const DebugNode*> DebugNode::members() const {
  std::vector<const DebugNode*> found;
  found.reserve(operands_.size());
  for (const std::string_view operand : operands_) found.push_back(&all_[operand]);
  return found;
}

std::vector<const DebugNode*> DebugNode::scopes() const {
  std::vector<const DebugNode*> chain;
  // A chain that is longer than that goes in a circle.
  for (const DebugNode* node = this; !node->kind_.empty() && chain.size() < all_.in_order().size();
       node = &node->link("scope")) {
    chain.push_back(node);
  }
  return chain;
}

const DebugNode* DebugNode::enclosing_function() const {
  for (const DebugNode* scope : link("scope").scopes()) {
    if (scope->kind_ == "DISubprogram") return scope;
  }
  return nullptr;
}

std::string DebugNode::qualified_name() const {
  std::string name = text("name");
  for (const DebugNode* scope : link("scope").scopes()) {
    if (scope->kind_ == "DISubprogram") break;
    const std::string outer = scope->text("name");
    if (!outer.empty()) name.insert(0, outer + "::");
  }
  return name;
}

DebugNodes::DebugNodes(std::span<const std::string_view> lines) {
  for (const std::string_view line : lines) {
    if (!is_numbered_metadata(line)) continue;
    by_number_[base::leading_number(line.substr(1))] =
        &nodes_.emplace_back(*this, base::after(line, " = "));
  }
}

const DebugNode& DebugNodes::operator[](std::string_view reference) const {
  if (!is_numbered_metadata(reference)) return none_;
  const auto found = by_number_.find(base::leading_number(reference.substr(1)));
  return found == by_number_.end() ? none_ : *found->second;
}

}  // namespace warpbox::compile
