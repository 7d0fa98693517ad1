#include "debug/expression/literals.h"

#include <bit>
#include <cctype>
#include <charconv>

#include "debug/expression/refuse.h"

namespace warpbox::debug::expr {
namespace {

constexpr std::string_view kEscapeLetters = "abfnrtv\\", kEscapedCharacters = "\a\b\f\n\r\t\v\\";

template <class Float, class Word>
Bits parse_float(std::string_view digits, std::chars_format format, std::string_view text) {
  Float value = 0;
  const char* last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, value, format);
  if (error == std::errc::result_out_of_range) refuse("`{}` is out of its type's range", text);
  if (error != std::errc() || end != last) refuse("`{}` is not a number", text);
  return std::bit_cast<Word>(value);
}

Literal parse_floating(std::string_view digits, bool is_hex, std::string_view text) {
  if (is_hex && !base::contains(digits, "p")) refuse("`{}` is not a number", text);
  const auto format = is_hex ? std::chars_format::hex : std::chars_format::general;
  const bool is_single = digits.ends_with('f');
  // A GPU's long double is a double.
  if (is_single || digits.ends_with('l')) digits.remove_suffix(1);
  if (is_single) return {Basic::Float, parse_float<float, std::uint32_t>(digits, format, text)};
  return {Basic::Double, parse_float<double, Bits>(digits, format, text)};
}

/// The first type that can hold the value. Without `u`, only a decimal one must stay signed.
Basic integer_type(Bits value, std::string_view suffix, bool is_decimal) {
  const bool says_unsigned = base::contains(suffix, "u");
  if (!base::contains(suffix, "l")) {
    if (!says_unsigned && value <= INT32_MAX) return Basic::Int;
    if ((says_unsigned || !is_decimal) && value <= UINT32_MAX) return Basic::Unsigned;
  }
  const bool is_signed = !says_unsigned && value <= INT64_MAX;
  if (base::contains(suffix, "ll")) return is_signed ? Basic::LongLong : Basic::UnsignedLongLong;
  return is_signed ? Basic::Long : Basic::UnsignedLong;
}

Literal parse_integer(std::string_view digits, int radix, std::string_view text) {
  Bits value = 0;
  const char* last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, value, radix);
  if (error == std::errc::result_out_of_range) refuse("`{}` does not fit in 64 bits", text);
  const std::string_view suffix(end, last);
  if (radix == 8 && (suffix.starts_with('8') || suffix.starts_with('9'))) {
    refuse("`{}` is not a number: a leading 0 makes it octal", text);
  }
  if (suffix == "f" && radix == 10) refuse("`{}` needs a point: `{}.0f`", text, value);
  if (error != std::errc() ||
      !(suffix.empty() || base::is_one_of(suffix, "u l ul lu ll ull llu"))) {
    refuse("`{}` is not a number", text);
  }
  return {integer_type(value, suffix, radix == 10), value};
}

/// What follows a backslash.
std::optional<char> unescape(std::string_view escape) {
  if (escape.size() == 1) {
    const std::size_t letter = kEscapeLetters.find(escape[0]);
    if (letter != escape.npos) return kEscapedCharacters[letter];
    if (base::is_one_of(escape, "' \" ?")) return escape[0];
  }
  const bool is_hex = escape.starts_with('x');
  const char* last = escape.data() + escape.size();
  std::uint8_t code = 0;
  const auto [end, error] = std::from_chars(escape.data() + is_hex, last, code, is_hex ? 16 : 8);
  if (error != std::errc() || end != last) return std::nullopt;
  return static_cast<char>(code);
}

}  // namespace

Literal parse_number(std::string_view text) {
  std::string plain;
  for (const unsigned char c : text) {
    if (c != '\'') plain += static_cast<char>(std::tolower(c));
  }
  std::string_view digits = plain;
  const bool is_hex = digits.starts_with("0x"), is_binary = digits.starts_with("0b");
  if (is_hex || is_binary) digits.remove_prefix(2);
  if (!is_binary && digits.find_first_of(is_hex ? ".p" : ".e") != digits.npos) {
    return parse_floating(digits, is_hex, text);
  }
  return parse_integer(digits, is_hex ? 16 : is_binary ? 2 : plain[0] == '0' ? 8 : 10, text);
}

Literal parse_character(std::string_view text) {
  const std::string_view inside = text.substr(1, text.size() - 2);
  std::optional<char> c;
  if (inside.size() == 1) c = inside[0];
  if (inside.starts_with('\\')) c = unescape(inside.substr(1));
  if (!c) refuse("`{}` is not one character", text);
  return {Basic::Char, widen(static_cast<unsigned char>(*c), 8, true)};
}

std::string escaped(char c, char quote) {
  if (c == quote) return {'\\', c};
  const std::size_t letter = kEscapedCharacters.find(c);
  if (letter != std::string_view::npos) return {'\\', kEscapeLetters[letter]};
  if (c >= ' ' && c <= '~') return {c};
  return fmt::format("\\{:03o}", static_cast<unsigned char>(c));
}

}  // namespace warpbox::debug::expr
