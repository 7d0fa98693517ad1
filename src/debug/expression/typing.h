// C's rules for the operands of each operator. It makes the nodes, or refuses them.
#pragma once

#include "debug/expression/scope.h"

namespace warpbox::debug::expr {

/// `text` is always the source of the node to make. The nodes live as long as this does.
class Typer {
 public:
  explicit Typer(Types& types) : types_(types) {}

  const Node* constant(Type type, Bits bits, std::string_view text);
  const Node* name(const Meaning& meaning, std::string_view text);
  /// `.` and `->` alike, as in gdb.
  const Node* field(const Node* object, std::string_view name, std::string_view text);
  const Node* index(const Node* array, const Node* index, std::string_view text);
  const Node* unary(std::string_view mark, const Node* operand, std::string_view text);
  const Node* binary(std::string_view mark, const Node* a, const Node* b, std::string_view text);
  const Node* choose(const Node* condition, const Node* a, const Node* b, std::string_view text);
  const Node* cast(Type type, const Node* operand, std::string_view text);
  const Node* size_of(Type type, std::string_view text);
  /// Of one of `function_names`.
  const Node* call(std::string_view name, std::vector<const Node*> arguments,
                   std::string_view text);

 private:
  const Node* add(Node node);
  const Node* through_reference(const Node* node);
  const Node* convert(const Node* node, Type type);
  const Node* calculate(Operator operation, Type type, const Node* a, const Node* b,
                        std::string_view text);

  // An operand of each kind. `user` is the operator, for the refusal.
  const Node* decayed(const Node* node);
  const Node* scalar(const Node* node, std::string_view user);
  const Node* number(const Node* node, std::string_view user);
  const Node* integer(const Node* node, std::string_view user);

  const Node* dereference(const Node* pointer, std::string_view text);
  const Node* address(const Node* object, std::string_view text);
  const Node* repeat(const Node* first, const Node* count, std::string_view text);
  const Node* pointer_sum(Operator operation, const Node* a, const Node* b, std::string_view text);
  const Node* comparison(Operator operation, std::string_view mark, const Node* a, const Node* b,
                         std::string_view text);

  Types& types_;
  std::deque<Node> nodes_;
};

/// The library's functions that an expression may call.
base::Words function_names();

/// "`p` has type `Point`", with a hint of how to get a number out of it.
std::string what_it_is(const Node& node);

}  // namespace warpbox::debug::expr
