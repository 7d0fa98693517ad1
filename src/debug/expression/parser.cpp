#include "debug/expression/parser.h"

#include <algorithm>

#include "debug/expression/evaluate.h"
#include "debug/expression/literals.h"
#include "debug/expression/refuse.h"

namespace warpbox::debug::expr {
namespace {

constexpr unsigned kDeepestNesting = 100;

/// The loosest first. `@` has the place that gdb gives it.
constexpr std::string_view kPrecedence[] = {
    "||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "@", "+ -", "* / %"};

constexpr std::string_view kTypeWords =
    "void bool char short int long signed unsigned float double";
constexpr std::string_view kQualifiers = "const volatile __restrict__ __restrict";

/// Counts from 1, and is 0 for what is no binary operator.
unsigned precedence_of(std::string_view mark) {
  for (unsigned i = 0; i < std::size(kPrecedence); ++i) {
    if (base::is_one_of(mark, kPrecedence[i])) return i + 1;
  }
  return 0;
}

/// The type of such words as "unsigned long int", in any order.
Basic basic_type(const base::Words& words) {
  const auto count = [&](std::string_view word) { return std::ranges::count(words, word); };
  const auto signs = count("signed") + count("unsigned");
  const auto others = std::ssize(words) - signs;
  const auto pick = [&](Basic a, Basic b) { return count("unsigned") != 0 ? b : a; };
  if (words.size() == 1 && count("void") == 1) return Basic::Void;
  if (words.size() == 1 && count("bool") == 1) return Basic::Bool;
  if (words.size() == 1 && count("float") == 1) return Basic::Float;
  if (words.size() == 1 && count("char") == 1) return Basic::Char;
  if (signs == 0 && count("double") == 1 && others == 1 + (count("long") == 1))
    return Basic::Double;
  if (signs <= 1 && count("int") <= 1) {
    const auto sizes = others - count("int");
    if (others == 1 && count("char") == 1) return pick(Basic::SignedChar, Basic::UnsignedChar);
    if (sizes == 0) return pick(Basic::Int, Basic::Unsigned);
    if (sizes == 1 && count("short") == 1) return pick(Basic::Short, Basic::UnsignedShort);
    if (sizes == 1 && count("long") == 1) return pick(Basic::Long, Basic::UnsignedLong);
    if (sizes == 2 && count("long") == 2) return pick(Basic::LongLong, Basic::UnsignedLongLong);
  }
  refuse("`{}` is not a type", base::join(words, " "));
}

class Parser {
 public:
  Parser(Parsed& parsed, const Scope& scope)
      : tokens_(parsed.tokens), types_(parsed.types), typer_(parsed.typer), scope_(scope) {}

  /// whole = conditional END
  const Node* whole() {
    if (next().kind == Token::Kind::End) refuse("an expression is missing");
    const Node* node = conditional();
    // C would quietly give only the last of `i, j`.
    if (is(",")) refuse("give one expression at a time, not a list");
    if (is(")") || is("]")) refuse("the `{}` after `{}` closes nothing", next().text, since(0));
    if (next().kind != Token::Kind::End) expected("an operator");
    return node;
  }

  bool was_postfix() const { return whole_is_postfix_; }

 private:
  const Token& next(std::size_t ahead = 0) const {
    return tokens_.list[std::min(at_ + ahead, tokens_.list.size() - 1)];
  }
  bool is(std::string_view text) const { return next().text == text; }
  bool is_any(std::string_view list) const { return base::is_one_of(next().text, list); }

  bool take(std::string_view text) {
    if (!is(text)) return false;
    ++at_;
    return true;
  }

  /// The source from that token up to the next one.
  std::string_view since(std::size_t first) const {
    const std::size_t begin = tokens_.list[first].begin;
    return std::string_view(tokens_.text).substr(begin, tokens_.list[at_ - 1].end - begin);
  }

  [[noreturn]] void expected(std::string_view what) const {
    if (is("=")) refuse("`=` would assign, and the debugger changes nothing; did you mean `==`?");
    if (is_any("++ -- += -= *= /= %= &= |= ^= <<= >>=")) {
      refuse("`{}` would change a value, and the debugger changes nothing", next().text);
    }
    if (at_ == 0) refuse("an expression cannot start with `{}`", next().text);
    if (next().kind == Token::Kind::End) refuse("{} is missing after `{}`", what, since(0));
    refuse("expected {} after `{}`, but found `{}`", what, since(0), next().text);
  }

  void expect(std::string_view mark) {
    if (!take(mark)) expected(fmt::format("`{}`", mark));
  }

  /// Every cycle in the grammar goes through this.
  const Node* nested(const Node* (Parser::*rule)()) {
    if (++nesting_ > kDeepestNesting) {
      refuse("this expression is nested more than {} deep", kDeepestNesting);
    }
    const Node* node = (this->*rule)();
    --nesting_;
    return node;
  }

  /// expression = conditional ("," conditional)*
  const Node* expression() {
    const std::size_t first = at_;
    const Node* node = nested(&Parser::conditional);
    while (take(",")) {
      const Node* right = nested(&Parser::conditional);
      node = typer_.binary(",", node, right, since(first));
    }
    return node;
  }

  /// conditional = binary ("?" expression ":" conditional)?
  const Node* conditional() {
    const std::size_t first = at_;
    const Node* condition = binary(1);
    if (!take("?")) return condition;
    const Node* a = expression();
    expect(":");
    const Node* b = nested(&Parser::conditional);
    return typer_.choose(condition, a, b, since(first));
  }

  /// binary = unary (OPERATOR unary)*
  const Node* binary(unsigned loosest) {
    const std::size_t first = at_;
    const Node* node = unary();
    while (precedence_of(next().text) >= loosest) {
      const std::string mark = tokens_.list[at_++].text;
      const Node* right = binary(precedence_of(mark) + 1);
      node = typer_.binary(mark, node, right, since(first));
    }
    return node;
  }

  /// unary = OPERATOR unary | "sizeof" ("(" type ")" | unary) | "(" type ")" unary | postfix
  const Node* unary() {
    const std::size_t first = at_;
    if (is_any("+ - ! ~ * &")) {
      const std::string mark = tokens_.list[at_++].text;
      const Node* operand = nested(&Parser::unary);
      return typer_.unary(mark, operand, since(first));
    }
    if (take("sizeof")) {
      std::optional<Type> measured = type_in_parentheses();
      if (!measured) measured = nested(&Parser::unary)->type;
      return typer_.size_of(*measured, since(first));
    }
    if (const std::optional<Type> target = type_in_parentheses()) {
      const Node* operand = nested(&Parser::unary);
      return typer_.cast(*target, operand, since(first));
    }
    const Node* node = postfix();
    whole_is_postfix_ = first == 0 && next().kind == Token::Kind::End;
    return node;
  }

  /// postfix = primary ("[" expression "]" | ("." | "->") field-name)*
  const Node* postfix() {
    const std::size_t first = at_;
    const Node* node = primary();
    while (true) {
      if (take("[")) {
        if (is(":")) refuse_slice(*node, nullptr);
        const Node* index = expression();
        if (is(":")) refuse_slice(*node, index);
        expect("]");
        node = typer_.index(node, index, since(first));
      } else if (is_any(". ->")) {
        const bool is_arrow = tokens_.list[at_++].text == "->";
        if (is_arrow && node->type->kind == Kind::Array) node = typer_.unary("*", node, node->text);
        const std::string field = field_name();
        if (is("(")) refuse_call(since(first));
        node = member(node, field, since(first));
      } else if (is("(") && !is_number(node->type)) {
        refuse_call(since(first));
      } else {
        return node;
      }
    }
  }

  /// At the colon of Python's `a[2:8]`. `from` is null if it is left out.
  [[noreturn]] void refuse_slice(const Node& array, const Node* from) {
    const auto is_known = [](const Node* node) {
      return node != nullptr && is_integer(node->type) && node->needs == Needs::Nothing;
    };
    expect(":");
    const Node* to = is("]") ? nullptr : expression();
    std::string count = "N";
    if (is_known(to) && (from == nullptr || is_known(from))) {
      const auto length = static_cast<std::int64_t>(constant_value(*to) -
                                                    (from != nullptr ? constant_value(*from) : 0));
      if (length > 0) count = std::to_string(length);
    }
    refuse("C has no slices; `{0}[{1}]@{2}` shows {2} elements", array.text,
           from != nullptr ? from->text : "0", count);
  }

  /// A field, or else a static member of the object's class.
  const Node* member(const Node* object, const std::string& field, std::string_view text) {
    const Type owner = object->type->kind == Kind::Pointer ? object->type.element() : object->type;
    if (owner->kind == Kind::Struct && !owner->name.empty() && !find_field(owner, field)) {
      const auto meaning = scope_.value(fmt::format("::{}::{}", plain_name(owner->name), field));
      if (meaning) return typer_.name(*meaning, text);
    }
    return typer_.field(object, field, text);
  }

  /// field-name = NAME ("::" NAME)*, as in `Base::x` for a field that a derived class hides.
  std::string field_name() {
    base::Words parts;
    do {
      if (next().kind != Token::Kind::Name) expected("a field's name");
      parts.push_back(tokens_.list[at_++].text);
    } while (take("::"));
    return base::join(parts, "::");
  }

  /// primary = LITERAL | "(" expression ")" | named-cast | specifiers "(" expression ")" | named
  const Node* primary() {
    const std::size_t first = at_;
    const Token& token = next();
    if (token.kind == Token::Kind::Number || token.kind == Token::Kind::Character) {
      ++at_;
      const Literal literal = token.kind == Token::Kind::Number ? parse_number(token.text)
                                                                : parse_character(token.text);
      return typer_.constant(types_[literal.type], literal.bits, since(first));
    }
    if (take("true") || take("false")) {
      return typer_.constant(types_[Basic::Bool], since(first) == "true", since(first));
    }
    if (take("nullptr")) {
      return typer_.constant(types_.pointer_to(types_[Basic::Void]), 0, since(first));
    }
    if (is("(")) return in_parentheses();
    const bool is_named_cast = is_any("static_cast reinterpret_cast const_cast");
    const std::optional<Type> target = is_named_cast ? named_cast() : specifiers();
    if (!target) return named();
    if (!is_named_cast && !is("(")) refuse("`{}` is a type, and has no value", since(first));
    const Node* operand = in_parentheses();
    return typer_.cast(*target, operand, since(first));
  }

  const Node* in_parentheses() {
    expect("(");
    const Node* node = expression();
    expect(")");
    return node;
  }

  /// named = name | name "(" (conditional ("," conditional)*)? ")"
  const Node* named() {
    const std::size_t first = at_;
    if (!starts_name()) expected("a value");
    const std::string full = name();
    const std::string_view text = since(first);
    const std::string function(full.starts_with("std::") ? full.substr(5) : full);
    if (is("(") && base::contains(function_names(), function) &&
        !scope_.is_visible_function(full)) {
      std::vector<const Node*> arguments;
      expect("(");
      if (!is(")")) arguments.push_back(nested(&Parser::conditional));
      while (take(",")) arguments.push_back(nested(&Parser::conditional));
      expect(")");
      return typer_.call(function, std::move(arguments), since(first));
    }
    if (const auto meaning = scope_.value(full)) return typer_.name(*meaning, text);
    if (scope_.is_function(full) && is_any("( <")) refuse_call(text);
    if (is("(")) {
      refuse(
          "`{}` is no function that the debugger can call, and it expands no macro with "
          "arguments; it has {}",
          text, base::join(function_names(), ", "));
    }
    const std::string& macro = tokens_.list[first].macro;
    refuse("{}{}", macro.empty() ? "" : fmt::format("in the macro `{}`, ", macro),
           scope_.why_unknown(full));
  }

  [[noreturn]] static void refuse_call(std::string_view function) {
    refuse(
        "the debugger cannot call `{}`: it runs none of the program's code, which could change "
        "the run",
        function);
  }

  bool starts_name() const { return next(is("::") ? 1 : 0).kind == Token::Kind::Name; }

  /// name = "::"? NAME template-arguments? ("::" NAME template-arguments?)*
  std::string name() {
    std::string full = take("::") ? "::" : "";
    while (true) {
      full += tokens_.list[at_++].text;
      if (is("<") && scope_.is_template(full)) full += template_arguments();
      if (!is("::")) return full;
      full += tokens_.list[at_++].text;
      if (next().kind != Token::Kind::Name) expected("a name");
    }
  }

  /// They are only text, to be compared with the names that the compiler has given.
  std::string template_arguments() {
    std::string text;
    int depth = 0;
    do {
      if (next().kind == Token::Kind::End) expected("`>`");
      if (is(">>")) split_next();
      if (is("<")) ++depth;
      if (is(">")) --depth;
      text += plain_name(take_argument_word());
    } while (depth > 0);
    return text;
  }

  /// The compiler's names have what `T`, `N` or a typedef stands for.
  std::string take_argument_word() {
    const bool is_whole = base::is_one_of(tokens_.list[at_ - 1].text, "< ,") &&
                          base::is_one_of(next(1).text, "> >> , *");
    const Token& token = tokens_.list[at_++];
    if (!is_whole || token.kind != Token::Kind::Name) return token.text;
    if (token.text == "unsigned") return "unsigned int";
    if (const std::optional<Type> found = scope_.type(token.text)) return name_of(*found);
    const std::optional<Meaning> meaning = scope_.value(token.text);
    const Node* value = meaning ? typer_.name(*meaning, since(at_ - 1)) : nullptr;
    if (value == nullptr || value->op != Op::Constant) return token.text;
    if (value->type->kind == Kind::Bool) return value->bits != 0 ? "true" : "false";
    return std::to_string(static_cast<std::int64_t>(value->bits));
  }

  /// Makes two `>` of a `>>`.
  void split_next() {
    Token half = next();
    half.text = tokens_.list[at_].text = ">";
    half.end = ++tokens_.list[at_].begin;
    tokens_.list.insert(tokens_.list.begin() + static_cast<std::ptrdiff_t>(at_), half);
  }

  /// named-cast = ("static_cast" | "reinterpret_cast" | "const_cast") "<" type ">"
  std::optional<Type> named_cast() {
    ++at_;
    expect("<");
    const std::optional<Type> target = type();
    if (!target && starts_name()) {
      const std::string unknown = name();
      refuse("`{}` is not a type{}", unknown, did_you_mean(unknown, scope_.type_names()));
    }
    if (!target) expected("a type");
    expect(">");
    return target;
  }

  // The rules for types take nothing if they find none.

  std::optional<Type> type_in_parentheses() {
    const std::size_t first = at_;
    if (!take("(")) return std::nullopt;
    const std::optional<Type> found = type();
    if (found && !is("(")) {
      expect(")");
      return found;
    }
    at_ = first;  // It may be `(float(x) / 2)`.
    return std::nullopt;
  }

  /// specifiers = (QUALIFIER | TYPE-WORD)+ | QUALIFIER* name
  std::optional<Type> specifiers() {
    const std::size_t first = at_;
    base::Words words;
    for (; is_any(kQualifiers) || is_any(kTypeWords) || is_any("struct class union enum"); ++at_) {
      if (is_any(kTypeWords)) words.push_back(next().text);
    }
    if (!words.empty()) return types_[basic_type(words)];
    const bool is_announced = at_ != first;
    if (starts_name()) {
      const std::string full = name();
      if (const std::optional<Type> found = scope_.type(full)) return found;
      if (is_announced)
        refuse("`{}` is not a type{}", full, did_you_mean(full, scope_.type_names()));
    }
    if (is_announced) expected("a type");
    at_ = first;
    return std::nullopt;
  }

  /// type = specifiers ("*" | QUALIFIER)* ("&" | "(" ("*" | "&") ")" dimensions | dimensions)
  std::optional<Type> type() {
    std::optional<Type> found = specifiers();
    if (!found) return found;
    // A template's argument may be a reference, and nothing can be made of one.
    if ((*found)->kind == Kind::Reference) return found;
    for (; is("*") || is_any(kQualifiers); ++at_) {
      if (is("*")) found = types_.pointer_to(*found);
    }
    if (take("&")) return types_.reference_to(*found);
    if (!is("(") || !base::is_one_of(next(1).text, "* &") || next(2).text != ")") {
      return dimensions(*found);
    }
    const bool is_pointer = next(1).text == "*";
    at_ += 3;
    if (!is("[")) expected("`[`");
    const Type array = dimensions(*found);
    return is_pointer ? types_.pointer_to(array) : types_.reference_to(array);
  }

  /// dimensions = ("[" expression "]")*
  Type dimensions(Type element) {
    std::vector<std::uint64_t> counts;
    while (take("[")) {
      const Node* count = expression();
      expect("]");
      if (!is_integer(count->type) || count->needs != Needs::Nothing) {
        refuse("the length `{0}` in a type must be a constant integer; `a[0]@{0}` needs none",
               count->text);
      }
      counts.push_back(constant_value(*count));
      if (static_cast<std::int64_t>(counts.back()) <= 0) {
        refuse("the length `{}` must be at least 1", count->text);
      }
    }
    for (; !counts.empty(); counts.pop_back()) element = types_.array_of(element, counts.back());
    return element;
  }

  Tokens& tokens_;
  Types& types_;
  Typer& typer_;
  const Scope& scope_;
  std::size_t at_ = 0;
  unsigned nesting_ = 0;
  bool whole_is_postfix_ = false;
};

}  // namespace

Parsed::Parsed(std::string_view text, const DebugInfo& info, std::optional<std::uint32_t> statement)
    : types(info) {
  const Scope scope(info, statement, types);
  tokens = tokenize(text, scope);
  Parser parser(*this, scope);
  root = parser.whole();
  is_postfix = parser.was_postfix();
}

}  // namespace warpbox::debug::expr
