// The formatting behind printf in a kernel.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace warpbox::machine {

/// A GPU prints garbage for any further ones.
inline constexpr unsigned kMostPrintfArguments = 32;

struct Printed {
  std::string text;
  unsigned arguments = 0;
  std::string unsupported;  ///< The first conversion that C has and a GPU lacks, such as "%zu".
};

using TextReader = std::function<std::optional<std::string_view>(std::uint64_t address)>;

/// `arguments` holds the values as the compiler packs them, each aligned to its own size.
/// `text_at` fetches the string for a %s. Missing arguments print as zero.
Printed device_printf(std::string_view format, std::span<const std::byte> arguments,
                      const TextReader& text_at);

}  // namespace warpbox::machine
