// Cuts PTX text into tokens, one at a time.
#pragma once

#include <cstdint>
#include <string_view>

namespace warpbox::ptx {

struct Token {
  enum class Kind : std::uint8_t {
    End,
    Word,       ///< A name or a whole mnemonic: `%r1`, `%tid.x`, `ld.global.u32`.
    Directive,  ///< `.reg`, `.u32`.
    Number,
    String,  ///< With its quotes and escapes.
    Symbol,  ///< Any other character.
  };
  Kind kind = Kind::End;
  std::string_view text;
  std::uint32_t line = 1;
};

class Lexer {
 public:
  explicit Lexer(std::string_view text);

  const Token& peek() const { return token_; }
  bool at(Token::Kind kind) const { return token_.kind == kind; }
  bool at(std::string_view text) const { return token_.text == text; }
  Token take();
  /// Takes the next token if it is this one.
  bool accept(std::string_view text);
  /// Skips past the next `}` without making tokens. Debug sections are most of a file.
  void skip_section();

 private:
  char ahead(std::size_t distance = 0) const {
    return position_ + distance < text_.size() ? text_[position_ + distance] : '\0';
  }
  void skip_to(std::size_t position);
  void skip_blanks();
  Token::Kind scan();
  void scan_number();
  void scan_string();

  std::string_view text_;
  std::size_t position_ = 0;
  std::uint32_t line_ = 1;
  Token token_;
};

}  // namespace warpbox::ptx
