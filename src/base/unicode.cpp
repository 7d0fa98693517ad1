#include "base/unicode.h"

#include <unictype.h>
#include <unistr.h>
#include <uniwidth.h>
#include <warpbox/text.h>

// Crash handlers print through these functions. What they call in libunistring only computes, or
// looks in constant tables: it loads nothing, takes no lock and ignores the locale.
namespace warpbox {
namespace base {
namespace {

const std::uint8_t* units_of(std::string_view text) {
  return reinterpret_cast<const std::uint8_t*>(text.data());
}

}  // namespace

char32_t take_character(std::string_view& text) {
  ucs4_t character = 0;
  const int length = u8_mbtoucr(&character, units_of(text), text.size());
  text.remove_prefix(length < 0 ? 1 : length);
  return length < 0 ? kReplacement : character;
}

void append_utf8(std::string& text, char32_t character) {
  std::uint8_t bytes[4];
  const int length = u8_uctomb(bytes, character, sizeof bytes);
  if (length < 0) return append_utf8(text, kReplacement);
  text.append(bytes, bytes + length);
}

bool is_utf8(std::string_view text) { return u8_check(units_of(text), text.size()) == nullptr; }

char32_t harmless(char32_t character) {
  constexpr char32_t kControlPictures = 0x2400;
  if (character < ' ') return kControlPictures + character;
  // The other control codes, and the marks that break lines or reverse their direction.
  constexpr std::uint32_t kCommands =
      UC_CATEGORY_MASK_Cc | UC_CATEGORY_MASK_Zl | UC_CATEGORY_MASK_Zp;
  const bool obeyed = uc_is_general_category_withtable(character, kCommands) ||
                      uc_is_property_bidi_control(character);
  return obeyed ? kReplacement : character;
}

unsigned columns_of(char32_t character) {
  // Latin-1 is all narrow. That includes the soft hyphen, which terminals do show.
  return character <= 0xFF ? 1 : uc_width(character, "UTF-8");
}

std::size_t columns_of(std::string_view text) {
  std::size_t columns = 0;
  while (!text.empty()) columns += columns_of(take_character(text));
  return columns;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) append_utf8(result, harmless(take_character(text)));
  return result;
}

}  // namespace base

std::string valid_utf8(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) base::append_utf8(result, base::take_character(text));
  return result;
}

}  // namespace warpbox
