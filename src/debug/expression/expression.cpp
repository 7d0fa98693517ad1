#include "debug/expression/expression.h"

#include "debug/expression/evaluate.h"
#include "debug/expression/format.h"
#include "debug/expression/parser.h"
#include "debug/expression/refuse.h"

namespace warpbox::debug {
namespace {

[[noreturn]] void refuse_as_place(std::string_view text) {
  expr::refuse("`{}` is not in memory; name a variable or an element, such as `a[3]`", text);
}

}  // namespace

struct Expression::Tree {
  Tree(std::string_view typed, const DebugInfo& info, std::optional<std::uint32_t> statement)
      : format(expr::take_format(typed)), parsed(typed, info, statement), text(typed) {}

  /// A value that is not in memory goes into `spare`.
  expr::Object object(const ThreadView& thread, expr::Bits& spare) const {
    if (parsed.root->is_object()) return expr::object_of(*parsed.root, thread);
    spare = expr::value_of(*parsed.root, thread);
    return {.type = parsed.root->type, .held = std::as_bytes(std::span(&spare, 1))};
  }

  /// `source` gives the object.
  Shown show(const expr::Object& object, std::string name, const std::string& source,
             const ThreadView& thread) const {
    Shown shown{.name = std::move(name), .expression = source, .type = expr::name_of(object.type)};
    if (format != expr::Format::Natural) {
      shown.expression = fmt::format("/{} {}", static_cast<char>(format), source);
    }
    if (object.repeats != 0)
      base::replace_first(shown.type, "[]", fmt::format("[{}]", object.repeats));
    shown.value = expr::value_text(object, format, thread);
    const std::optional<expr::Object> array = elements(object, thread);
    shown.members = array ? expr::length_of(*array, thread) : expr::fields_of(object.type).size();
    shown.is_array = array.has_value();
    return shown;
  }

  /// One that cannot be read says why, so that the others are still shown.
  Shown show_member(expr::Object member, const std::string& name, const std::string& source,
                    const ThreadView& thread) const {
    try {
      if (member.type->kind == expr::Kind::Reference) {
        member = {.type = member.type.element(), .address = expr::read_scalar(member, thread)};
      }
      return show(member, name, source, thread);
    } catch (const Refusal& refusal) {
      return {.name = name,
              .expression = source,
              .value = fmt::format("<{}>", refusal.what()),
              .type = expr::name_of(member.type)};
    }
  }

  static std::optional<expr::Object> elements(const expr::Object& object,
                                              const ThreadView& thread) {
    if (object.type->kind == expr::Kind::Array) return object;
    if (object.type->kind != expr::Kind::Pointer) return std::nullopt;
    return expr::elements_at(object.type, expr::read_scalar(object, thread));
  }

  expr::Format format;
  expr::Parsed parsed;
  std::string text;  ///< Without the format.
};

Expression::Expression(std::string_view text, const DebugInfo& info,
                       std::optional<std::uint32_t> statement)
    : tree_(std::make_shared<Tree>(base::trim(text), info, statement)) {}

void Expression::check_condition() const {
  const expr::Node& root = *tree_->parsed.root;
  if (!expr::is_scalar(root.type)) {
    expr::refuse("a condition must be true or false, but {}", expr::what_it_is(root));
  }
}

void Expression::check_place() const {
  const expr::Node* whole = tree_->parsed.root;
  while (whole->op == expr::Op::Field) whole = whole->a;
  if (!whole->is_object() || whole->op == expr::Op::Builtin) refuse_as_place(tree_->text);
}

bool Expression::is_true(const ThreadView& thread) const {
  check_condition();
  const expr::Node& root = *tree_->parsed.root;
  return expr::is_nonzero(expr::value_of(root, thread), root.type);
}

bool Expression::may_be_true_in_block(const ThreadView& thread) const {
  const expr::Node& root = *tree_->parsed.root;
  return !expr::is_scalar(root.type) || expr::may_be(true, root, thread);
}

Shown Expression::show(const ThreadView& thread) const {
  expr::Bits spare = 0;
  return tree_->show(tree_->object(thread, spare), tree_->text, tree_->text, thread);
}

std::vector<Shown> Expression::members(const ThreadView& thread, std::uint64_t first,
                                       std::uint64_t count) const {
  expr::Bits spare = 0;
  const expr::Object object = tree_->object(thread, spare);
  const std::string whole = tree_->parsed.is_postfix ? tree_->text : "(" + tree_->text + ")";
  const std::optional<expr::Object> array = Tree::elements(object, thread);
  const std::vector<expr::Field> fields = expr::fields_of(object.type);
  const std::uint64_t end = array ? expr::length_of(*array, thread) : fields.size();
  std::vector<Shown> shown;
  for (std::uint64_t i = first; i < end && shown.size() < count; ++i) {
    if (array) {
      const std::string name = fmt::format("[{}]", i);
      shown.push_back(tree_->show_member(expr::element_of(*array, i), name, whole + name, thread));
    } else {
      const expr::Field& field = fields[i];
      shown.push_back(
          tree_->show_member(expr::field_of(object, field.type, field.bit_offset, field.width),
                             field.name, fmt::format("{}.{}", whole, field.name), thread));
    }
  }
  return shown;
}

Place Expression::place(const ThreadView& thread) const {
  check_place();
  const expr::Object object = expr::object_of(*tree_->parsed.root, thread);
  if (object.held) refuse_as_place(tree_->text);
  return {object.address, expr::bytes_of(object, thread)};
}

std::string Expression::show_bytes(std::span<const std::byte> bytes,
                                   const ThreadView& thread) const {
  // Only the type matters: an index in the expression may have moved on since `place`.
  const expr::Node& root = *tree_->parsed.root;
  const bool is_field = root.op == expr::Op::Field;
  return expr::value_text({.type = root.type,
                           .held = bytes,
                           .first_bit = is_field ? static_cast<unsigned>(root.bits % 8) : 0,
                           .width = is_field ? root.width : 0},
                          tree_->format, thread);
}

}  // namespace warpbox::debug
