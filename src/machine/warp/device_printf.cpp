#include "machine/warp/device_printf.h"

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "base/strings.h"

namespace warpbox::machine {
namespace {

constexpr int kWidestField = 1 << 16;

struct Arguments {
  std::span<const std::byte> bytes;
  std::size_t at = 0;
  unsigned taken = 0;

  template <class T>
  T take() {
    at = (at + sizeof(T) - 1) / sizeof(T) * sizeof(T);
    T value{};
    if (at + sizeof(T) <= bytes.size()) std::memcpy(&value, &bytes[at], sizeof(T));
    at += sizeof(T);
    ++taken;
    return value;
  }
};

std::string_view take_run(std::string_view& format, std::string_view characters) {
  const std::string_view run = format.substr(0, format.find_first_not_of(characters));
  format.remove_prefix(run.size());
  return run;
}

// A width or a precision: digits, or a star for the next argument.
std::optional<int> take_number(std::string_view& format, Arguments& arguments) {
  if (format.starts_with('*')) {
    format.remove_prefix(1);
    return std::clamp(arguments.take<std::int32_t>(), -kWidestField, kWidestField);
  }
  std::optional<int> number;
  for (const char digit : take_run(format, "0123456789")) {
    number = std::min(kWidestField, number.value_or(0) * 10 + (digit - '0'));
  }
  return number;
}

template <class T>
void append(std::string& text, const std::string& specification, T value) {
  const int length = std::max(0, std::snprintf(nullptr, 0, specification.c_str(), value));
  const std::size_t start = text.size();
  text.resize(start + length);
  std::snprintf(&text[start], length + 1, specification.c_str(), value);
}

// Formats what follows a percent sign. The host's printf gets only a specification that we have
// rebuilt, with an argument of the right type. False if this is no conversion that CUDA knows.
bool convert(std::string_view& format, Arguments& arguments, const TextReader& text_at,
             std::string& text) {
  std::string specification = "%" + std::string(take_run(format, "-+ #0"));
  if (const auto width = take_number(format, arguments); width && *width != 0) {
    specification += std::to_string(*width);
  }
  if (format.starts_with('.')) {
    format.remove_prefix(1);
    const int precision = take_number(format, arguments).value_or(0);
    if (precision >= 0) specification += "." + std::to_string(precision);
  }
  const std::string_view length = take_run(format, "hlzjt");
  if (format.empty()) return false;
  const char type = format.front();
  format.remove_prefix(1);

  if (std::string_view("diouxX").find(type) != std::string_view::npos) {
    if (length.empty() || length == "h" || length == "hh") {
      append(text, specification + std::string(length) + type, arguments.take<int>());
    } else {
      append(text, specification + "ll" + type, arguments.take<long long>());
    }
  } else if (std::string_view("fFeEgGaA").find(type) != std::string_view::npos) {
    append(text, specification + type, arguments.take<double>());
  } else if (type == 'c') {
    append(text, specification + type, arguments.take<int>());
  } else if (type == 'p') {
    append(text, specification + type, arguments.take<const void*>());
  } else if (type == 's') {
    const std::string value(text_at(arguments.take<std::uint64_t>()).value_or("(null)"));
    append(text, specification + type, value.c_str());
  } else if (type == '%') {
    text += '%';
  } else {
    return false;
  }
  return true;
}

// A star for the width works on a GPU, but none for the precision.
bool gpu_lacks(std::string_view conversion) {
  return conversion.find_first_of("zjt") != std::string_view::npos ||
         base::contains(conversion, "hh") || base::contains(conversion, ".*");
}

}  // namespace

Printed device_printf(std::string_view format, std::span<const std::byte> bytes,
                      const TextReader& text_at) {
  Arguments arguments{bytes};
  std::string text, unsupported;
  while (!format.empty()) {
    const std::size_t percent = format.find('%');
    text += format.substr(0, percent);
    if (percent == std::string_view::npos) break;
    const std::string_view from = format.substr(percent);
    format.remove_prefix(percent + 1);
    const bool known = convert(format, arguments, text_at, text);
    const std::string_view conversion = from.substr(0, from.size() - format.size());
    if (!known) text += conversion;
    if (known && unsupported.empty() && gpu_lacks(conversion)) unsupported = conversion;
  }
  return {
      .text = std::move(text), .arguments = arguments.taken, .unsupported = std::move(unsupported)};
}

}  // namespace warpbox::machine
