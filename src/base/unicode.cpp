#include "base/unicode.h"

#include <warpbox/text.h>

#include <algorithm>
#include <bit>
#include <span>

namespace warpbox {
namespace base {
namespace {

struct Range {
  char32_t first, last;
};

constexpr Range kCombining[] = {{0x0300, 0x036F}, {0x1160, 0x11FF}, {0x1AB0, 0x1AFF},
                                {0x1DC0, 0x1DFF}, {0x200B, 0x200D}, {0x20D0, 0x20FF},
                                {0x3099, 0x309A}, {0xFE00, 0xFE0F}, {0xFEFF, 0xFEFF}};
constexpr Range kWide[] = {{0x1100, 0x115F},   {0x2E80, 0x303E},   {0x3041, 0xA4CF},
                           {0xAC00, 0xD7A3},   {0xF900, 0xFAFF},   {0xFE30, 0xFE6F},
                           {0xFF01, 0xFF60},   {0xFFE0, 0xFFE6},   {0x1F300, 0x1F64F},
                           {0x1F680, 0x1F6FF}, {0x1F900, 0x1FAFF}, {0x20000, 0x3FFFD}};
/// The second block of control codes, and the marks that break lines or reverse their direction.
constexpr Range kCommands[] = {{0x7F, 0x9F}, {0x200E, 0x200F}, {0x2028, 0x202E}, {0x2066, 0x2069}};

bool within(std::span<const Range> ranges, char32_t character) {
  return std::ranges::any_of(
      ranges, [&](Range range) { return character >= range.first && character <= range.last; });
}

bool is_scalar(char32_t character) {
  return character <= 0x10FFFF && (character < 0xD800 || character > 0xDFFF);
}

}  // namespace

char32_t take_character(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  text.remove_prefix(1);
  if (lead < 0x80) return lead;

  const std::size_t more = std::countl_one(lead) - 1;
  if (more == 0 || more > 3 || more > text.size()) return kReplacement;
  char32_t character = lead & (0x3FU >> more);
  for (const unsigned char byte : text.substr(0, more)) {
    if ((byte & 0xC0) != 0x80) return kReplacement;
    character = character << 6 | (byte & 0x3F);
  }
  constexpr char32_t kLeast[] = {0, 0x80, 0x800, 0x10000};
  if (character < kLeast[more] || !is_scalar(character)) return kReplacement;
  text.remove_prefix(more);
  return character;
}

void append_utf8(std::string& text, char32_t character) {
  if (!is_scalar(character)) character = kReplacement;
  const int more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
  constexpr unsigned kLead[] = {0, 0xC0, 0xE0, 0xF0};
  text += static_cast<char>(kLead[more] | character >> (6 * more));
  for (int rest = more - 1; rest >= 0; --rest) {
    text += static_cast<char>(0x80 | (character >> (6 * rest) & 0x3F));
  }
}

char32_t harmless(char32_t character) {
  constexpr char32_t kControlPictures = 0x2400;
  if (character < ' ') return kControlPictures + character;
  return within(kCommands, character) ? kReplacement : character;
}

unsigned columns_of(char32_t character) {
  if (within(kCombining, character)) return 0;
  return within(kWide, character) ? 2 : 1;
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
