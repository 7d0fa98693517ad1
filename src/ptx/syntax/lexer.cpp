#include "ptx/syntax/lexer.h"

#include <algorithm>

namespace warpbox::ptx {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Bytes above 127 count, because LLVM passes names in other scripts through as UTF-8.
bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         (c & 0x80) != 0;
}

bool continues_name(char c) { return is_letter(c) || is_digit(c); }

}  // namespace

Lexer::Lexer(std::string_view text) : text_(text) {
  if (text_.starts_with("\xef\xbb\xbf")) position_ = 3;
  take();
}

Token Lexer::take() {
  const Token taken = token_;
  skip_blanks();
  const std::size_t start = position_;
  token_.line = line_;
  token_.kind = scan();
  token_.text = text_.substr(start, position_ - start);
  return taken;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  take();
  return true;
}

void Lexer::skip_section() {
  while (position_ < text_.size() && ahead() != '}') {
    if (ahead() == '\n') ++line_;
    const bool comment = ahead() == '/' && ahead(1) == '/';
    position_ = comment ? std::min(text_.find('\n', position_), text_.size()) : position_ + 1;
  }
  take();
  take();
}

void Lexer::skip_to(std::size_t position) {
  position = std::min(position, text_.size());
  line_ += std::count(text_.begin() + position_, text_.begin() + position, '\n');
  position_ = position;
}

void Lexer::skip_blanks() {
  for (;;) {
    const char c = ahead();
    if (c == ' ' || (c >= '\t' && c <= '\r')) {
      line_ += c == '\n' ? 1 : 0;
      ++position_;
    } else if (c == '/' && ahead(1) == '/') {
      position_ = std::min(text_.find('\n', position_), text_.size());
    } else if (c == '/' && ahead(1) == '*') {
      skip_to(std::min(text_.find("*/", position_ + 2), text_.size()) + 2);
    } else {
      return;
    }
  }
}

Token::Kind Lexer::scan() {
  const char first = ahead();
  if (first == '\0' && position_ + 1 >= text_.size()) return Token::Kind::End;  // C strings too.
  if (is_digit(first) || (first == '.' && is_digit(ahead(1)))) {
    scan_number();
    return Token::Kind::Number;
  }
  ++position_;
  if (first == '"') {
    scan_string();
    return Token::Kind::String;
  }
  if (first == '.') {
    while (continues_name(ahead())) ++position_;
    return Token::Kind::Directive;
  }
  if (!is_letter(first) && first != '%') return Token::Kind::Symbol;
  for (;;) {
    while (continues_name(ahead()) || ahead() == '.') ++position_;
    if (ahead() != ':' || ahead(1) != ':') return Token::Kind::Word;
    position_ += 2;
  }
}

void Lexer::scan_number() {
  const bool decimal = !is_letter(ahead(1)) || ahead(1) == 'e' || ahead(1) == 'E';
  while (continues_name(ahead()) || ahead() == '.') {
    const bool exponent = decimal && (ahead() == 'e' || ahead() == 'E');
    position_ += exponent && (ahead(1) == '+' || ahead(1) == '-') ? 2 : 1;
  }
}

void Lexer::scan_string() {
  while (position_ < text_.size() && ahead() != '"' && ahead() != '\n') {
    position_ = std::min(position_ + (ahead() == '\\' ? 2 : 1), text_.size());
  }
  if (ahead() == '"') ++position_;
}

}  // namespace warpbox::ptx
