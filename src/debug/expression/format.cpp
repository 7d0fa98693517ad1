#include "debug/expression/format.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/numbers.h"
#include "debug/expression/literals.h"
#include "debug/expression/refuse.h"

namespace warpbox::debug::expr {
namespace {

constexpr std::uint64_t kMostValues = 200, kLongestString = 200;
/// So many equal elements in a row are shown as one, as in gdb.
constexpr std::uint64_t kShortestRun = 10;
/// A value is cut short once runs have covered so many of its bytes.
constexpr std::uint64_t kMostBytesInRuns = 256 << 10;
/// References can lead round in a circle.
constexpr unsigned kDeepestValue = 12;

/// The fewest digits that give this half again.
std::string half_text(Bits bits, Type type) {
  const double value = to_double(bits, type);
  // 8190 would give 8192 again, but mislead.
  for (int digits = 1; digits <= 5 && value != std::trunc(value); ++digits) {
    const std::string text = fmt::format("{:.{}g}", value, digits);
    double rounded = 0;
    std::from_chars(text.data(), text.data() + text.size(), rounded);
    if (from_double(rounded, type) == bits) return fmt::format("{}", rounded);
  }
  return fmt::format("{}", value);
}

std::string float_text(Bits bits, Type type) {
  const double value = to_double(bits, type);
  // The host's NaNs have another sign than a GPU's.
  if (std::isnan(value)) return "nan";
  if (type->size == 2) return half_text(bits, type);
  return type->size == 4 ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
}

std::string character_text(Bits bits, bool is_signed) {
  return fmt::format("{} '{}'", static_cast<std::int64_t>(widen(bits, 8, is_signed)),
                     escaped(static_cast<char>(bits), '\''));
}

std::string string_text(std::uint64_t address, const ThreadView& thread) {
  std::string bytes(std::min(thread.bytes_from(address), kLongestString + 1), '\0');
  if (bytes.empty()) return "";
  thread.read(address, std::as_writable_bytes(std::span(bytes)));
  const std::size_t length = std::min(bytes.find('\0'), bytes.size());
  std::string text;
  for (const char c : bytes.substr(0, std::min(length, kLongestString))) text += escaped(c, '"');
  return fmt::format(" \"{}\"{}", text, length > kLongestString ? "..." : "");
}

std::string pointer_text(std::uint64_t address, Type type, const ThreadView& thread) {
  std::string text = fmt::format("{:#x}", address);
  if (address == 0) return text;
  if (const std::string where = thread.describe(address); !where.empty()) {
    text += fmt::format(" ({})", where);
  }
  return is_plain_char(type.element()) ? text + string_text(address, thread) : text;
}

std::string natural_text(Bits bits, Type type, const ThreadView& thread) {
  if (type->kind == Kind::Pointer) return pointer_text(bits, type, thread);
  if (type->kind == Kind::Float) return float_text(bits, type);
  for (const auto& [name, number] : type->enumerators) {
    if (widen(static_cast<Bits>(number), type) == bits) return name;
  }
  if (type->kind == Kind::Bool && bits <= 1) return bits != 0 ? "true" : "false";
  const bool is_signed = type->kind == Kind::Signed;
  if (is_plain_char(type)) return character_text(bits, is_signed);
  return is_signed ? std::to_string(static_cast<std::int64_t>(bits)) : std::to_string(bits);
}

std::string scalar_text(const Object& object, Format format, const ThreadView& thread) {
  Bits bits = read_scalar(object, thread);
  Type type = object.type;
  if (format == Format::Natural) return natural_text(bits, type, thread);
  // A float's bits are of use in hex and binary, and its whole part otherwise.
  if (type->kind == Kind::Float && format != Format::Hex && format != Format::Binary) {
    type = (*type.table)[Basic::Long];
    bits = convert(bits, object.type, type);
  }
  const unsigned width = type->size * 8;
  switch (format) {
    case Format::Hex: return fmt::format("{:#x}", widen(bits, width, false));
    case Format::Binary: return fmt::format("{:b}", widen(bits, width, false));
    case Format::Signed: return std::to_string(static_cast<std::int64_t>(widen(bits, width, true)));
    case Format::Unsigned: return std::to_string(widen(bits, width, false));
    default: return character_text(bits, type->kind == Kind::Signed);
  }
}

class Writer {
 public:
  Writer(Format format, const ThreadView& thread) : format_(format), thread_(thread) {}

  std::string text_of(const Object& object, unsigned depth) {
    const Kind kind = object.type->kind;
    if (kind == Kind::Reference) return referent_text(object, depth);
    if ((kind == Kind::Struct || kind == Kind::Array) && depth < kDeepestValue) {
      const std::uint64_t before = values_;
      std::string text =
          kind == Kind::Struct ? fields_text(object, depth + 1) : elements_text(object, depth + 1);
      // Or a million empty structs would all be shown.
      values_ = std::max(values_, before + 1);
      return text;
    }
    ++values_;
    if (is_scalar(object.type)) return scalar_text(object, format_, thread_);
    return kind == Kind::Struct || kind == Kind::Array ? "{...}" : "<cannot be shown>";
  }

 private:
  /// One that dangles, or is not set yet, should not hide the other fields.
  std::string referent_text(const Object& reference, unsigned depth) {
    const Object referent{.type = reference.type.element(),
                          .address = read_scalar(reference, thread_)};
    if (referent.type->size <= thread_.bytes_from(referent.address))
      return text_of(referent, depth);
    ++values_;
    return "<cannot be read>";
  }

  /// `part_text` takes the index of the next part, and moves it on past those that it has shown.
  template <class Part>
  std::string list_text(std::uint64_t count, const Part& part_text) {
    base::Words parts;
    std::uint64_t next = 0;
    while (next < count && values_ < kMostValues && bytes_in_runs_ < kMostBytesInRuns) {
      parts.push_back(part_text(next));
    }
    if (next < count) parts.push_back(fmt::format("... {} more", base::with_commas(count - next)));
    return fmt::format("{{{}}}", base::join(parts, ", "));
  }

  std::string fields_text(const Object& object, unsigned depth) {
    const std::vector<Field> fields = fields_of(object.type);
    return list_text(fields.size(), [&](std::uint64_t& next) {
      const Field& field = fields[next++];
      return fmt::format(
          "{} = {}", field.name,
          text_of(field_of(object, field.type, field.bit_offset, field.width), depth));
    });
  }

  /// False if they are not all there.
  bool read_bytes(const Object& object, std::vector<std::byte>& bytes) const {
    if (bytes.size() > bytes_left(object, thread_)) return false;
    if (object.held) {
      std::ranges::copy(object.held->subspan(object.address, bytes.size()), bytes.begin());
    } else {
      thread_.read(object.address, bytes);
    }
    return true;
  }

  /// How many elements from `first` on have the same bytes.
  std::uint64_t run_length(const Object& array, std::uint64_t first, std::uint64_t count) const {
    const std::uint64_t size = array.type.element()->size;
    if (size == 0 || size > kMostBytesInRuns / kShortestRun || count - first < kShortestRun)
      return 1;
    const std::uint64_t longest = std::min(count - first, (kMostBytesInRuns + size - 1) / size);
    std::vector<std::byte> wanted(size), other(size);
    if (!read_bytes(element_of(array, first), wanted)) return 1;
    std::uint64_t length = 1;
    while (length < longest && read_bytes(element_of(array, first + length), other) &&
           other == wanted) {
      ++length;
    }
    return length;
  }

  std::string elements_text(const Object& array, unsigned depth) {
    const std::uint64_t count = length_of(array, thread_);
    return list_text(count, [&](std::uint64_t& next) {
      std::string text = text_of(element_of(array, next), depth);
      const std::uint64_t run = run_length(array, next, count);
      if (run < kShortestRun) {
        ++next;
        return text;
      }
      next += run;
      bytes_in_runs_ += run * array.type.element()->size;
      return fmt::format("{} <repeats {} times>", text, run);
    });
  }

  Format format_;
  const ThreadView& thread_;
  std::uint64_t values_ = 0, bytes_in_runs_ = 0;
};

}  // namespace

Format take_format(std::string_view& text) {
  if (!text.starts_with('/')) return Format::Natural;
  std::size_t end = 1;
  while (end < text.size() && base::is_word_character(text[end])) ++end;
  const std::string_view letters = text.substr(1, end - 1);
  if (!base::is_one_of(letters, "x t d u c")) {
    refuse(
        "`/{}` is not a format; there are /x (hex), /t (binary), /d (signed), /u (unsigned) and "
        "/c (character)",
        letters.substr(0, 20));
  }
  text = base::trim(text.substr(end));
  return static_cast<Format>(letters[0]);
}

std::string value_text(const Object& object, Format format, const ThreadView& thread) {
  return Writer(format, thread).text_of(object, 0);
}

}  // namespace warpbox::debug::expr
