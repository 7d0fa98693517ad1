#include "debug/expression/tokens.h"

#include <cctype>

#include "base/numbers.h"
#include "debug/expression/refuse.h"

namespace warpbox::debug::expr {
namespace {

constexpr std::size_t kLongestText = 4096, kMostTokens = 4096, kDeepestMacro = 64;

constexpr std::string_view kMarks =
    "<<= >>= -> :: << >> <= >= == != && || ++ -- += -= *= /= %= &= |= ^= "
    "+ - * / % & | ^ ~ ! < > = ? : . , ( ) [ ] @";

constexpr std::pair<std::string_view, std::string_view> kMarksInWords[] = {
    {"and", "&&"}, {"or", "||"}, {"not", "!"}, {"xor", "^"}};

bool is_digit_at(std::string_view text, std::size_t at) {
  return at < text.size() && std::isdigit(static_cast<unsigned char>(text[at]));
}

/// As in C, a number takes all the letters after it, so that `12ab` is one bad token.
std::size_t number_length(std::string_view text) {
  const std::string_view exponents = text.starts_with("0x") || text.starts_with("0X") ? "pP" : "eE";
  std::size_t length = 1;
  for (; length < text.size(); ++length) {
    const char c = text[length];
    const bool is_sign = (c == '+' || c == '-') && exponents.find(text[length - 1]) != text.npos;
    if (!base::is_word_character(c) && c != '.' && c != '\'' && !is_sign) break;
  }
  return length;
}

std::size_t character_length(std::string_view text) {
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] == '\'') return at + 1;
    if (text[at] == '\\') ++at;
  }
  refuse("`{}` lacks its closing `'`", text);
}

Token first_token(std::string_view text) {
  const auto token = [&](Token::Kind kind, std::size_t length) {
    return Token{.kind = kind, .text = std::string(text.substr(0, length))};
  };
  if (is_digit_at(text, 0) || (text[0] == '.' && is_digit_at(text, 1))) {
    return token(Token::Kind::Number, number_length(text));
  }
  if (text[0] == '\'') return token(Token::Kind::Character, character_length(text));
  std::size_t length = 0;
  while (length < text.size() && is_name_character(text[length])) ++length;
  if (length != 0) return token(Token::Kind::Name, length);
  for (length = 3; length != 0; --length) {
    if (base::is_one_of(text.substr(0, length), kMarks)) return token(Token::Kind::Mark, length);
  }
  if (text[0] == '"')
    refuse("a string cannot be used here; compare characters, as in `s[0] == 'a'`");
  if (text[0] == ';') refuse("an expression needs no `;`");
  refuse("`{}` has no meaning in an expression", text[0]);
}

class Tokenizer {
 public:
  explicit Tokenizer(const Scope& scope) : scope_(scope) {}

  void read(std::string_view text) {
    while (!text.empty()) {
      if (std::isspace(static_cast<unsigned char>(text[0]))) {
        if (!tokens_.text.ends_with(' ')) tokens_.text += ' ';
        text.remove_prefix(1);
        continue;
      }
      Token token = first_token(text);
      text.remove_prefix(token.text.size());
      // Macros count too, or some that expand to nothing could take for ever.
      if (++count_ > kMostTokens) {
        refuse("the macros make this expression longer than {} tokens",
               base::with_commas(kMostTokens));
      }
      if (!expand(token)) add(std::move(token));
    }
  }

  Tokens finish() {
    add({});
    return std::move(tokens_);
  }

 private:
  bool expand(const Token& token) {
    if (token.kind != Token::Kind::Name || base::contains(open_macros_, token.text)) return false;
    const bool is_field =
        !tokens_.list.empty() && base::is_one_of(tokens_.list.back().text, ". ->");
    const std::optional<std::string_view> body = scope_.macro(token.text, is_field);
    if (!body) return false;
    if (open_macros_.size() == kDeepestMacro) {
      refuse("the macro `{}` goes through more than {} others", open_macros_[0], kDeepestMacro);
    }
    open_macros_.push_back(token.text);
    read(*body);
    open_macros_.pop_back();
    return true;
  }

  void add(Token token) {
    token.begin = tokens_.text.size();
    tokens_.text += token.text;
    token.end = tokens_.text.size();
    if (!open_macros_.empty()) token.macro = open_macros_[0];
    for (const auto& [word, mark] : kMarksInWords) {
      if (token.text != word) continue;
      token.kind = Token::Kind::Mark;
      token.text = mark;
    }
    tokens_.list.push_back(std::move(token));
  }

  const Scope& scope_;
  Tokens tokens_;
  base::Words open_macros_;
  std::size_t count_ = 0;
};

}  // namespace

bool is_name_character(char c) {
  return base::is_word_character(c) || c == '$' || static_cast<unsigned char>(c) >= 0x80;
}

Tokens tokenize(std::string_view text, const Scope& scope) {
  if (text.size() > kLongestText) {
    refuse("this expression has {} characters, and the limit is {}", base::with_commas(text.size()),
           base::with_commas(kLongestText));
  }
  Tokenizer tokenizer(scope);
  tokenizer.read(text);
  return tokenizer.finish();
}

}  // namespace warpbox::debug::expr
