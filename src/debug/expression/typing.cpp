#include "debug/expression/typing.h"

#include <algorithm>

#include "base/numbers.h"
#include "debug/expression/refuse.h"

namespace warpbox::debug::expr {
namespace {

/// Evaluation recurses this deep. A long sum is as deep as it is long.
constexpr unsigned kDeepestTree = 500;

enum class Operands : std::uint8_t { Numbers, Integers, Shift, Comparison };

struct BinaryOperator {
  std::string_view mark;
  Operator operation;
  Operands operands;
};

constexpr BinaryOperator kBinaryOperators[] = {
    {"+", Operator::Add, Operands::Numbers},
    {"-", Operator::Subtract, Operands::Numbers},
    {"*", Operator::Multiply, Operands::Numbers},
    {"/", Operator::Divide, Operands::Numbers},
    {"%", Operator::Remainder, Operands::Integers},
    {"&", Operator::BitAnd, Operands::Integers},
    {"|", Operator::BitOr, Operands::Integers},
    {"^", Operator::BitXor, Operands::Integers},
    {"<<", Operator::ShiftLeft, Operands::Shift},
    {">>", Operator::ShiftRight, Operands::Shift},
    {"<", Operator::Less, Operands::Comparison},
    {"<=", Operator::LessOrEqual, Operands::Comparison},
    {">", Operator::Greater, Operands::Comparison},
    {">=", Operator::GreaterOrEqual, Operands::Comparison},
    {"==", Operator::Equal, Operands::Comparison},
    {"!=", Operator::NotEqual, Operands::Comparison}};

struct LibraryFunction {
  std::string_view name;
  Operator operation;
  /// Double is for one that is overloaded for floats, and nothing for one that takes any number.
  std::optional<Basic> takes;
  std::optional<Basic> gives;  ///< If not what it takes.
};

constexpr LibraryFunction kLibraryFunctions[] = {
    {"min", Operator::Min},
    {"max", Operator::Max},
    {"abs", Operator::Abs},
    {"fmin", Operator::Min, Basic::Double},
    {"fminf", Operator::Min, Basic::Float},
    {"fmax", Operator::Max, Basic::Double},
    {"fmaxf", Operator::Max, Basic::Float},
    {"fabs", Operator::Abs, Basic::Double},
    {"fabsf", Operator::Abs, Basic::Float},
    {"sqrt", Operator::SquareRoot, Basic::Double},
    {"sqrtf", Operator::SquareRoot, Basic::Float},
    {"isnan", Operator::IsNan, Basic::Double, Basic::Bool},
    {"isinf", Operator::IsInfinite, Basic::Double, Basic::Bool},
    {"__popc", Operator::CountBits, Basic::Unsigned, Basic::Int},
    {"__popcll", Operator::CountBits, Basic::UnsignedLongLong, Basic::Int}};

bool is_pointer(const Node* node) { return node->type->kind == Kind::Pointer; }
bool is_array(const Node* node) { return node->type->kind == Kind::Array; }

/// Of a pointer or an array that is to be stepped through.
void require_stride(const Node* node) {
  if (node->type.element()->size == 0 || node->type.element()->kind == Kind::Void) {
    refuse("`{0}` has type `{1}`, whose elements have no size; cast it first, as in `(float*){0}`",
           node->text, name_of(node->type));
  }
}

}  // namespace

base::Words function_names() {
  base::Words names;
  for (const LibraryFunction& function : kLibraryFunctions) names.emplace_back(function.name);
  return names;
}

std::string what_it_is(const Node& node) {
  std::string what = fmt::format("`{}` has type `{}`", node.text, name_of(node.type));
  const bool is_simple = node.op == Op::Variable || node.op == Op::Builtin ||
                         node.op == Op::Field || node.op == Op::Index;
  const base::Words fields = field_names(node.type);
  if (!fields.empty() && is_simple) {
    return fmt::format("{}; name a field, as in `{}.{}`", what, node.text, fields[0]);
  }
  if ((is_array(&node) || is_pointer(&node)) && is_simple) {
    return fmt::format("{}; name an element, as in `{}[0]`", what, node.text);
  }
  return what;
}

const Node* Typer::add(Node node) {
  for (const Node* operand : {node.a, node.b, node.c}) {
    if (operand == nullptr) continue;
    node.needs = std::max(node.needs, operand->needs);
    node.depth = std::max(node.depth, operand->depth + 1);
  }
  if (node.depth > kDeepestTree) {
    refuse("this expression is more than {} operations deep", kDeepestTree);
  }
  return &nodes_.emplace_back(node);
}

const Node* Typer::through_reference(const Node* node) {
  if (node->type->kind != Kind::Reference) return node;
  return add({.op = Op::Dereference,
              .type = node->type.element(),
              .text = node->text,
              .a = node,
              .needs = Needs::Thread});
}

const Node* Typer::convert(const Node* node, Type type) {
  if (node->type->kind == type->kind && node->type->size == type->size) return node;
  if (node->op == Op::Constant) {
    return constant(type, expr::convert(node->bits, node->type, type), node->text);
  }
  return add({.op = Op::Convert, .type = type, .text = node->text, .a = node});
}

const Node* Typer::calculate(Operator operation, Type type, const Node* a, const Node* b,
                             std::string_view text) {
  return add(
      {.op = Op::Calculate, .type = type, .text = text, .a = a, .b = b, .operation = operation});
}

const Node* Typer::decayed(const Node* node) {
  if (!is_array(node)) return node;
  return add({.op = Op::Address,
              .type = types_.pointer_to(node->type.element()),
              .text = node->text,
              .a = node});
}

const Node* Typer::scalar(const Node* node, std::string_view user) {
  if (!is_scalar(node->type) && !is_array(node)) {
    refuse("`{}` needs a number or a pointer, but {}", user, what_it_is(*node));
  }
  return decayed(node);
}

const Node* Typer::number(const Node* node, std::string_view user) {
  if (!is_number(node->type)) refuse("`{}` needs a number, but {}", user, what_it_is(*node));
  const Type promoted = types_.promoted(node->type, node->width);
  if (promoted.index == node->type.index) return node;
  // Even if no bit changes, the result is no longer an enum or a bit-field.
  if (node->op == Op::Constant) return constant(promoted, node->bits, node->text);
  return add({.op = Op::Convert, .type = promoted, .text = node->text, .a = node});
}

const Node* Typer::integer(const Node* node, std::string_view user) {
  if (!is_integer(node->type)) refuse("`{}` needs an integer, but {}", user, what_it_is(*node));
  return number(node, user);
}

const Node* Typer::constant(Type type, Bits bits, std::string_view text) {
  return add({.op = Op::Constant, .type = type, .text = text, .bits = widen(bits, type)});
}

const Node* Typer::name(const Meaning& meaning, std::string_view text) {
  if (meaning.builtin) {
    const Builtin builtin = *meaning.builtin;
    return add({.op = Op::Builtin,
                .type = types_[builtin <= Builtin::Block ? Basic::Uint3 : Basic::Dim3],
                .text = text,
                .builtin = builtin,
                .needs = builtin == Builtin::Thread ? Needs::Thread : Needs::Block});
  }
  const compile::SourceVariable* variable = meaning.variable;
  const Type type = variable != nullptr ? types_[variable->type] : meaning.type;
  if (variable == nullptr) {
    if (!is_scalar(type)) refuse("`{}` has more than 64 bits, which is too many", text);
    return constant(type, meaning.bits, text);
  }
  const bool is_known = variable->storage == compile::SourceVariable::Storage::Known;
  if (is_known && is_scalar(type)) return constant(type, variable->bits, text);
  const Node* node = through_reference(add({.op = Op::Variable,
                                            .type = type,
                                            .text = meaning.fields.empty() ? text : "this",
                                            .variable = variable,
                                            .needs = is_known ? Needs::Nothing : Needs::Thread}));
  for (const std::string& step : meaning.fields) node = field(node, step, text);
  return node;
}

const Node* Typer::field(const Node* object, std::string_view name, std::string_view text) {
  if (is_pointer(object) && object->type.element()->kind == Kind::Struct) {
    object = dereference(object, object->text);
  }
  if (object->type->kind != Kind::Struct) {
    refuse("only a struct has fields, and {}", what_it_is(*object));
  }
  const std::optional<Field> found = find_field(object->type, name);
  if (!found) {
    const base::Words names = field_names(object->type);
    std::string help = did_you_mean(name, names);
    if (help.empty() && !names.empty()) help = fmt::format("; it has {}", listed(names));
    refuse("`{}` has no field `{}`{}", object->text, name, help);
  }
  return through_reference(add({.op = Op::Field,
                                .type = found->type,
                                .text = text,
                                .a = object,
                                .bits = found->bit_offset,
                                .width = found->width}));
}

const Node* Typer::index(const Node* array, const Node* index, std::string_view text) {
  if (is_integer(array->type) && (is_array(index) || is_pointer(index))) std::swap(array, index);
  if (!is_array(array) && !is_pointer(array)) {
    refuse("`[]` needs an array or a pointer, but {}", what_it_is(*array));
  }
  require_stride(array);
  return add({.op = Op::Index,
              .type = array->type.element(),
              .text = text,
              .a = array,
              .b = integer(index, "[]"),
              .needs = is_pointer(array) ? Needs::Thread : Needs::Nothing});
}

const Node* Typer::dereference(const Node* pointer, std::string_view text) {
  if (is_array(pointer)) return index(pointer, constant(types_[Basic::Int], 0, "0"), text);
  if (!is_pointer(pointer)) refuse("`*` needs a pointer, but {}", what_it_is(*pointer));
  if (pointer->type.element()->kind == Kind::Void) {
    refuse("`{0}` points at no type of value; cast it first, as in `*(float*){0}`", pointer->text);
  }
  return add({.op = Op::Dereference,
              .type = pointer->type.element(),
              .text = text,
              .a = pointer,
              .needs = Needs::Thread});
}

const Node* Typer::address(const Node* object, std::string_view text) {
  if (!object->is_object()) refuse("`{}` is not in memory, so it has no address", object->text);
  if (object->width != 0) refuse("`{}` is a bit-field, so it has no address", object->text);
  return add(
      {.op = Op::Address, .type = types_.pointer_to(object->type), .text = text, .a = object});
}

const Node* Typer::unary(std::string_view mark, const Node* operand, std::string_view text) {
  if (mark == "*") return dereference(operand, text);
  if (mark == "&") return address(operand, text);
  if (mark == "!") {
    return add(
        {.op = Op::Not, .type = types_[Basic::Bool], .text = text, .a = scalar(operand, "!")});
  }
  if (mark == "+" && (is_pointer(operand) || is_array(operand))) return decayed(operand);
  operand = mark == "~" ? integer(operand, mark) : number(operand, mark);
  if (mark == "+") return cast(operand->type, operand, text);
  return calculate(mark == "~" ? Operator::Complement : Operator::Negate, operand->type, operand,
                   nullptr, text);
}

const Node* Typer::repeat(const Node* first, const Node* count, std::string_view text) {
  if (first->op == Op::Variable && (is_pointer(first) || is_array(first))) {
    refuse("`@` needs the first element on its left, as in `{}[0]@{}`", first->text, count->text);
  }
  if (!first->is_object() || first->width != 0) {
    refuse("`@` needs an element in memory on its left, as in `a[0]@{}`", count->text);
  }
  return add({.op = Op::Repeat,
              .type = types_.array_of(first->type, 0),
              .text = text,
              .a = first,
              .b = integer(count, "@"),
              .needs = Needs::Thread});
}

const Node* Typer::pointer_sum(Operator operation, const Node* a, const Node* b,
                               std::string_view text) {
  const Type wide = types_[Basic::Long];
  if (operation == Operator::Add && !is_pointer(a)) std::swap(a, b);
  if (!is_pointer(a)) refuse("the pointer `{}` cannot be subtracted from a number", b->text);
  require_stride(a);
  const Node* stride = constant(wide, a->type.element()->size, a->text);
  if (operation == Operator::Subtract && is_pointer(b)) {
    if (!same_type(a->type.element(), b->type.element())) {
      refuse("`{}` subtracts pointers of different types, `{}` and `{}`", text, name_of(a->type),
             name_of(b->type));
    }
    const Node* bytes = calculate(operation, wide, a, b, text);
    return calculate(Operator::Divide, wide, bytes, stride, text);
  }
  const Node* count = convert(integer(b, operation == Operator::Add ? "+" : "-"), wide);
  return calculate(operation, a->type, a, calculate(Operator::Multiply, wide, count, stride, text),
                   text);
}

const Node* Typer::comparison(Operator operation, std::string_view mark, const Node* a,
                              const Node* b, std::string_view text) {
  // An address that was printed may be typed in again, so a pointer compares with an integer. For
  // an array, that is a forgotten index.
  const auto is_address = [](const Node* node) { return is_pointer(node) || is_array(node); };
  Type type = types_[Basic::UnsignedLong];
  if ((is_address(a) && is_address(b)) || (is_pointer(a) && is_integer(b->type)) ||
      (is_integer(a->type) && is_pointer(b))) {
    a = decayed(a);
    b = decayed(b);
  } else {
    a = number(a, mark);
    b = number(b, mark);
    type = types_.common(a->type, b->type);
  }
  return calculate(operation, types_[Basic::Bool], convert(a, type), convert(b, type), text);
}

const Node* Typer::binary(std::string_view mark, const Node* a, const Node* b,
                          std::string_view text) {
  if (mark == "@") return repeat(a, b, text);
  if (mark == "&&" || mark == "||") {
    return add({.op = mark == "&&" ? Op::And : Op::Or,
                .type = types_[Basic::Bool],
                .text = text,
                .a = scalar(a, mark),
                .b = scalar(b, mark)});
  }
  if (mark == ",") {
    b = scalar(b, mark);
    return add({.op = Op::Comma, .type = b->type, .text = text, .a = scalar(a, mark), .b = b});
  }
  const auto [_, operation, operands] =
      *std::ranges::find(kBinaryOperators, mark, &BinaryOperator::mark);
  if (operands == Operands::Comparison) return comparison(operation, mark, a, b, text);
  if ((mark == "+" || mark == "-") && (is_pointer(decayed(a)) || is_pointer(decayed(b)))) {
    return pointer_sum(operation, decayed(a), decayed(b), text);
  }
  a = operands == Operands::Numbers ? number(a, mark) : integer(a, mark);
  b = operands == Operands::Numbers ? number(b, mark) : integer(b, mark);
  if (operands == Operands::Shift) return calculate(operation, a->type, a, b, text);
  const Type type = types_.common(a->type, b->type);
  return calculate(operation, type, convert(a, type), convert(b, type), text);
}

const Node* Typer::choose(const Node* condition, const Node* a, const Node* b,
                          std::string_view text) {
  Node node{.op = Op::Choose, .type = a->type, .text = text, .a = scalar(condition, "?:")};
  if (same_type(a->type, b->type)) {
    if (a->is_object() && b->is_object() && a->width == 0 && b->width == 0) {
      node.op = Op::ChooseObject;
    } else if (a->width != 0 && b->width != 0) {
      node.width = std::max(a->width, b->width);
    }
  } else if (is_number(a->type) && is_number(b->type)) {
    a = number(a, "?:");
    b = number(b, "?:");
    node.type = types_.common(a->type, b->type);
  } else {
    a = decayed(a);
    b = decayed(b);
    const auto is_null = [](const Node* side) {
      return side->op == Op::Constant && side->bits == 0;
    };
    if (is_pointer(a) && (is_null(b) || same_type(a->type, b->type))) {
      node.type = a->type;
    } else if (is_pointer(b) && is_null(a)) {
      node.type = b->type;
    } else {
      refuse("`{}` chooses between different types, `{}` and `{}`", text, name_of(a->type),
             name_of(b->type));
    }
  }
  node.b = convert(a, node.type);
  node.c = convert(b, node.type);
  return add(node);
}

const Node* Typer::cast(Type type, const Node* operand, std::string_view text) {
  if (type->kind == Kind::Reference) {
    return dereference(cast(types_.pointer_to(type.element()), address(operand, text), text), text);
  }
  if (!is_scalar(type) && same_type(type, operand->type)) return operand;
  const Node* from = decayed(operand);
  const bool mixes_floats_and_pointers =
      (is_pointer(from) && type->kind == Kind::Float) ||
      (from->type->kind == Kind::Float && type->kind == Kind::Pointer);
  if (!is_scalar(type) || !is_scalar(from->type) || mixes_floats_and_pointers) {
    refuse("no cast gives `{}` here: {}", name_of(type), what_it_is(*operand));
  }
  return add({.op = Op::Convert, .type = type, .text = text, .a = from});
}

const Node* Typer::size_of(Type type, std::string_view text) {
  if (type->kind == Kind::Reference) type = type.element();
  if (type->size == 0) refuse("`{}` is unknown: the type `{}` has no size", text, name_of(type));
  return constant(types_[Basic::UnsignedLong], type->size, text);
}

const Node* Typer::call(std::string_view name, std::vector<const Node*> arguments,
                        std::string_view text) {
  const LibraryFunction& function =
      *std::ranges::find(kLibraryFunctions, name, &LibraryFunction::name);
  const std::size_t count = function.operation < Operator::Negate ? 2 : 1;
  if (arguments.size() != count) {
    refuse("`{}` takes {}, not {}", name, base::counted(count, "argument"), arguments.size());
  }
  for (const Node*& argument : arguments) argument = number(argument, name);
  Type type = types_.common(arguments.front()->type, arguments.back()->type);
  const bool is_overloaded = function.takes == Basic::Double && type->kind == Kind::Float;
  if (function.takes && !is_overloaded) type = types_[*function.takes];
  return calculate(function.operation, function.gives ? types_[*function.gives] : type,
                   convert(arguments[0], type), count == 2 ? convert(arguments[1], type) : nullptr,
                   text);
}

}  // namespace warpbox::debug::expr
