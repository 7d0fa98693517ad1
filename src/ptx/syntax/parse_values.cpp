// The parts of the grammar that stand for values: numbers, operands and variables.
#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>

#include "ptx/alu/formula.h"
#include "ptx/syntax/parser.h"

namespace warpbox::ptx::syntax {
namespace {

template <class Value, class... Base>
bool read_all(std::string_view text, Value& value, Base... base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return error == std::errc{} && end == text.data() + text.size();
}

/// How tightly a binary operator binds, as in C; 0 for any other token.
int binding_of(const Token& token) {
  if (token.kind != Token::Kind::Symbol) return 0;
  switch (token.text[0]) {
    case '|': return 1;
    case '^': return 2;
    case '&': return 3;
    case '<':
    case '>': return 4;
    case '+':
    case '-': return 5;
    case '*': return 6;
    default: return 0;
  }
}

std::uint64_t apply(char operation, std::uint64_t a, std::uint64_t b) {
  switch (operation) {
    case '|': return a | b;
    case '^': return a ^ b;
    case '&': return a & b;
    case '<': return a << (b & 63);
    case '>': return static_cast<std::int64_t>(a) >> (b & 63);
    case '+': return a + b;
    case '-': return a - b;
    default: return a * b;
  }
}

}  // namespace

std::uint64_t Argument::bits_as(Type type) const {
  if (type == Type::Pred) return value != 0 ? 1 : 0;
  const bool real = type == Type::F32 || type == Type::F64;
  if (kind == Argument::Kind::Integer && !real) return value;
  const Type from = kind == Argument::Kind::Integer ? Type::S64
                    : kind == Argument::Kind::Float ? Type::F32
                                                    : Type::F64;
  const Type to = is_wide(type) ? Type::F64 : bits_of(type) == 16 ? Type::F16 : Type::F32;
  return from == to ? value : evaluate({Opcode::Convert, to, from}, {value});
}

// number = decimal | octal | "0x" hex | "0b" binary | "0f" float-bits | "0d" double-bits | real
Argument Parser::number() {
  if (!lexer_.at(Token::Kind::Number)) fail("a number");
  std::string_view text = lexer_.peek().text;
  if (text.ends_with('U') || text.ends_with('u')) text.remove_suffix(1);
  const char prefix = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : '\0';
  Argument result;
  bool valid = false;
  if (prefix == 'x' || prefix == 'b' || prefix == 'f' || prefix == 'd') {
    result.kind = prefix == 'f'   ? Argument::Kind::Float
                  : prefix == 'd' ? Argument::Kind::Double
                                  : Argument::Kind::Integer;
    valid = read_all(text.substr(2), result.value, prefix == 'b' ? 2 : 16);
  } else if (text.find_first_of(".eE") != std::string_view::npos) {
    double real = 0;
    valid = read_all(text, real);
    result = {.kind = Argument::Kind::Double, .value = std::bit_cast<std::uint64_t>(real)};
  } else {
    valid = read_all(text, result.value, text[0] == '0' ? 8 : 10);
  }
  if (!valid) fail("a number");
  lexer_.take();
  return result;
}

// constant = unary_constant {operator constant}
Argument Parser::constant(std::uint32_t depth, int binding) {
  Argument left = unary_constant(depth);
  while (left.kind == Argument::Kind::Integer && binding_of(lexer_.peek()) > binding) {
    const Token operation = lexer_.take();
    if (operation.text == "<" || operation.text == ">") expect(operation.text);
    const Argument right = constant(depth + 1, binding_of(operation));
    if (right.kind != Argument::Kind::Integer) fail("integers around an operator");
    left.value = apply(operation.text[0], left.value, right.value);
  }
  return left;
}

// unary_constant = ("-" | "+" | "~") unary_constant | "(" constant ")" | "WARP_SZ" | number
Argument Parser::unary_constant(std::uint32_t depth) {
  if (lexer_.at(Token::Kind::Number)) return number();
  if (depth >= kMaxNesting) fail("a less deeply nested expression");
  if (lexer_.accept("WARP_SZ")) return {.value = kWarpSize};
  if (lexer_.accept("(")) {
    Argument inner = constant(depth + 1);
    expect(")");
    return inner;
  }
  if (!lexer_.at("-") && !lexer_.at("+") && !lexer_.at("~")) fail("a number");
  const char operation = lexer_.take().text[0];
  Argument result = unary_constant(depth + 1);
  if (operation == '~') result.value = ~result.value;
  if (operation == '-' && result.kind == Argument::Kind::Integer) result.value = 0 - result.value;
  if (operation == '-' && result.kind == Argument::Kind::Float) {
    result.value ^= std::uint64_t{1} << 31;
  }
  if (operation == '-' && result.kind == Argument::Kind::Double) {
    result.value ^= std::uint64_t{1} << 63;
  }
  return result;
}

std::uint64_t Parser::integer() {
  const Argument result = number();
  if (result.kind != Argument::Kind::Integer) fail("an integer before this");
  return result.value;
}

std::uint32_t Parser::small_integer() {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(integer(), ~std::uint32_t{0}));
}

std::uint64_t Parser::optional_offset() {
  return lexer_.at("+") || lexer_.at("-") ? constant().value : 0;
}

// argument = ["!"] name [offset | "|" name] | "[" name [offset] "]" | "[" constant "]" | list
//          | constant
Argument Parser::argument(std::uint32_t depth) {
  budgets_.items.spend();
  Argument result;
  if (lexer_.accept("[")) {
    result.kind = Argument::Kind::Address;
    if (lexer_.at(Token::Kind::Word)) result.name = name();
    result.value = result.name.empty() ? constant().value : optional_offset();
    expect("]");
  } else if (depth == 0 && (lexer_.at("{") || (lexer_.at("(") && in_call_))) {
    const std::string_view close = lexer_.take().text == "{" ? "}" : ")";
    open_lists_ = close == "}" ? 1 : 0;
    result.kind = Argument::Kind::List;
    if (!lexer_.at(close)) {
      do {
        result.items.push_back(argument(depth + 1));
      } while (lexer_.accept(","));
    }
    expect(close);
    open_lists_ = 0;
  } else if (lexer_.at("!") || (lexer_.at(Token::Kind::Word) && !lexer_.at("WARP_SZ"))) {
    result.kind = Argument::Kind::Name;
    result.negated = lexer_.accept("!");
    result.name = name();
    result.value = optional_offset();
    if (depth == 0 && lexer_.accept("|")) {
      return {.kind = Argument::Kind::Pair, .items = {result, argument(depth + 1)}};
    }
  } else {
    result = constant();
  }
  return result;
}

std::optional<StateSpace> Parser::state_space() {
  if (lexer_.accept(".reg")) return StateSpace::Register;
  if (lexer_.accept(".param")) return StateSpace::Parameter;
  if (lexer_.accept(".local")) return StateSpace::Local;
  if (lexer_.accept(".shared")) return StateSpace::Shared;
  if (lexer_.accept(".global")) return StateSpace::Global;
  if (lexer_.accept(".const")) return StateSpace::Constant;
  return std::nullopt;
}

// attributes = {".align" number | ".attribute" "(" directive ")" | ".v2" | ".v4"} type
//              [".ptr" [space] [".align" number]]
Declaration Parser::attributes(StateSpace space) {
  Declaration result{.space = space, .size = 1};
  for (;;) {
    if (lexer_.accept(".align")) {
      result.alignment = small_integer();
      if (!std::has_single_bit(result.alignment) || result.alignment > 65536) {
        fail("an alignment that is a power of two up to 65536 before this");
      }
    } else if (lexer_.accept(".attribute")) {
      for (const char* text : {"(", ".managed", ")"}) expect(text);
    } else if (space != StateSpace::Register && (lexer_.at(".v2") || lexer_.at(".v4"))) {
      result.size = lexer_.take().text == ".v2" ? 2 : 4;
    } else {
      break;
    }
  }
  const auto type =
      lexer_.at(Token::Kind::Directive) ? type_named(lexer_.peek().text.substr(1)) : std::nullopt;
  if (!type || (*type == Type::Pred && space != StateSpace::Register)) fail("a type");
  lexer_.take();
  result.type = *type;
  result.size *= std::max(bytes_of(*type), 1U);
  result.alignment = std::max<std::uint32_t>(result.alignment, result.size);
  if (lexer_.accept(".ptr")) {
    state_space();
    if (lexer_.accept(".align")) integer();
  }
  return result;
}

// declarator = name ("<" number ">" | {"[" [constant] "]"})
// Returns the size of an element at each depth of an initialiser's braces.
std::vector<std::uint64_t> Parser::declarator(Declaration& declaration) {
  budgets_.items.spend(4);
  declaration.name = name();
  if (declaration.space == StateSpace::Register) {
    if (lexer_.accept("<")) {
      declaration.range = integer();
      expect(">");
    }
    return {};
  }
  std::vector<std::uint64_t> strides;
  while (lexer_.accept("[")) {
    if (strides.size() == kMaxNesting) fail("fewer dimensions");
    strides.push_back(lexer_.at("]") ? 0 : constant().value);
    expect("]");
  }
  const bool is_vector = declaration.size > bytes_of(declaration.type);
  for (auto stride = strides.rbegin(); stride != strides.rend(); ++stride) {
    const std::uint64_t count = std::exchange(*stride, declaration.size);
    if (count != 0 && declaration.size > kMaxVariableBytes / count) {
      fail("a variable of at most 64 GiB before this");
    }
    declaration.size *= count;
  }
  if (is_vector) strides.push_back(bytes_of(declaration.type));
  return strides;
}

// declarations = space attributes declarator ["=" initialiser] {"," ...} ";"
void Parser::declarations(const Declaration& common, std::vector<Declaration>& into) {
  do {
    Declaration variable = common;
    const std::vector<std::uint64_t> strides = declarator(variable);
    if ((variable.space == StateSpace::Global || variable.space == StateSpace::Constant) &&
        lexer_.accept("=")) {
      const std::uint64_t end = initialiser(variable, strides, 0, 0);
      if (variable.size == 0) variable.size = end;
      if (end > variable.size || variable.initial.size() > variable.size) {
        fail("an initialiser that fits its variable before this");
      }
    }
    into.push_back(std::move(variable));
  } while (lexer_.accept(","));
  expect(";");
}

// initialiser = "{" initialiser {"," initialiser} "}" | value
// Returns the offset at which it ends.
std::uint64_t Parser::initialiser(Declaration& variable, const std::vector<std::uint64_t>& strides,
                                  std::size_t depth, std::uint64_t offset) {
  if (offset > kMaxVariableBytes) fail("a shorter initialiser");
  if (depth == strides.size()) {
    initial_value(variable, offset);
    return offset + bytes_of(variable.type);
  }
  expect("{");
  while (!lexer_.accept("}")) {
    if (initialiser(variable, strides, depth + 1, offset) > offset + strides[depth]) {
      fail("an initialiser that fits its row before this");
    }
    offset += strides[depth];
    if (!lexer_.at("}")) expect(",");
  }
  return offset;
}

// value = constant | address | mask "(" address ")"
void Parser::initial_value(Declaration& variable, std::uint64_t offset) {
  if (lexer_.at(Token::Kind::Word)) {
    if (!is_wide(variable.type)) fail("a number, because an address needs 64 bits");
    return initial_address(variable, offset);
  }
  const std::uint64_t bits = constant().bits_as(variable.type);
  if (lexer_.accept("(")) {  // A packed struct spells an address out as eight masked bytes.
    initial_address(variable, offset);
    if (bits != 0xff) variable.references.pop_back();
    return expect(")");
  }
  if (bits == 0) return;
  const std::uint64_t end = offset + bytes_of(variable.type);
  budgets_.initial.spend(end - variable.initial.size());
  variable.initial.resize(end);
  for (std::uint64_t at = offset; at < end; ++at) {
    variable.initial[at] = static_cast<std::byte>(bits >> 8 * (at - offset));
  }
}

// address = (name | "generic" "(" name [offset] ")") [offset]
void Parser::initial_address(Declaration& variable, std::uint64_t offset) {
  budgets_.items.spend();
  Declaration::Reference reference{offset, name(), 0};
  if (reference.name == "generic" && lexer_.accept("(")) {
    reference.name = name();
    reference.addend = optional_offset();
    expect(")");
  }
  reference.addend += optional_offset();
  variable.references.push_back(reference);
}

}  // namespace warpbox::ptx::syntax
