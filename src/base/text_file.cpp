// Reads text as people's editors save it.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>
#include <warpbox/text.h>

#include <cstring>

#include "base/unicode.h"

namespace warpbox {
namespace {

using namespace std::string_view_literals;

struct Encoding {
  std::string_view mark;
  std::size_t unit_bytes = 1;
  bool big_endian = false;
};

// UTF-32 comes first, because its little-endian mark starts like UTF-16's.
constexpr Encoding kMarked[] = {{"\xFF\xFE\0\0"sv, 4, false},
                                {"\0\0\xFE\xFF"sv, 4, true},
                                {"\xFF\xFE"sv, 2, false},
                                {"\xFE\xFF"sv, 2, true},
                                {"\xEF\xBB\xBF"sv, 1, false}};

Encoding encoding_of(std::string_view bytes) {
  for (const Encoding& encoding : kMarked) {
    if (bytes.starts_with(encoding.mark)) return encoding;
  }
  // UTF-16 without a mark shows in its ASCII characters, whose high bytes are zero.
  const std::string_view start = bytes.substr(0, 1024);
  std::size_t zeros[2] = {0, 0};
  for (std::size_t i = 0; i < start.size(); ++i) zeros[i % 2] += start[i] == '\0';
  const std::size_t many = start.size() / 8 + 1;
  if (bytes.size() % 2 == 0 && (zeros[0] > many) != (zeros[1] > many)) {
    return {"", 2, zeros[0] > many};
  }
  return {};
}

char32_t unit_at(std::string_view bytes, std::size_t index, const Encoding& encoding) {
  char32_t unit = 0;
  for (std::size_t i = 0; i < encoding.unit_bytes; ++i) {
    const std::size_t byte = encoding.big_endian ? i : encoding.unit_bytes - 1 - i;
    unit = unit << 8 | static_cast<unsigned char>(bytes[index * encoding.unit_bytes + byte]);
  }
  return unit;
}

std::string to_utf8(std::string_view bytes, const Encoding& encoding) {
  if (encoding.unit_bytes == 1) return std::string(bytes);
  std::string text;
  const std::size_t units = bytes.size() / encoding.unit_bytes;
  for (std::size_t i = 0; i < units; ++i) {
    char32_t character = unit_at(bytes, i, encoding);
    const char32_t next = i + 1 < units ? unit_at(bytes, i + 1, encoding) : 0;
    if (character >> 10 == 0xD800 >> 10 && next >> 10 == 0xDC00 >> 10) {  // A surrogate pair.
      character = 0x10000 + ((character & 0x3FF) << 10 | (next & 0x3FF));
      ++i;
    }
    base::append_utf8(text, character);
  }
  if (bytes.size() % encoding.unit_bytes != 0) base::append_utf8(text, base::kReplacement);
  return text;
}

/// Clang ends a line at "\n", "\r\n" or a lone "\r", so this keeps its line numbers.
void unify_line_ends(std::string& text) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool is_return = text[i] == '\r';
    text[kept++] = is_return ? '\n' : text[i];
    if (is_return && text[i + 1] == '\n') ++i;
  }
  text.resize(kept);
}

/// Reads until the end, or until there is more than `limit`. Returns 0 or an errno.
int read_all(int descriptor, std::uint64_t limit, std::string& bytes) {
  char buffer[16 << 10];
  while (bytes.size() <= limit) {
    const ssize_t count = ::read(descriptor, buffer, sizeof buffer);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return errno;
    if (count > 0) bytes.append(buffer, count);
  }
  return 0;
}

}  // namespace

std::string decode_text(std::string_view bytes) {
  const Encoding encoding = encoding_of(bytes);
  std::string text = to_utf8(bytes.substr(encoding.mark.size()), encoding);
  unify_line_ends(text);
  return text;
}

std::string read_text_file(const std::string& path, std::uint64_t limit) {
  std::string bytes;
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int error = descriptor < 0 ? errno : read_all(descriptor, limit, bytes);
  if (descriptor >= 0) ::close(descriptor);
  if (error != 0) throw UsageError(fmt::format("cannot read {}: {}", path, std::strerror(error)));
  if (bytes.size() > limit) {
    throw UsageError(fmt::format("cannot read {}: it is over the limit of {} bytes", path, limit));
  }
  return decode_text(bytes);
}

}  // namespace warpbox
