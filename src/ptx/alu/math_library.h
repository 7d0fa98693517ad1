// The math functions that device code may call.
//
// On a GPU `sinf` is a few dozen inlined instructions. Here it is a call to the undefined function
// `__warpbox_sinf`, which becomes one instruction that asks the host's math library and is charged
// for as many as the GPU would need. Single precision is computed in double and rounded once.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace warpbox::ptx {

inline constexpr std::string_view kMathPrefix = "__warpbox_";

struct MathArguments {
  double x, y, z, w;
};

struct MathFunction {
  std::string_view name;  ///< Of the double version; the float version adds an `f`.
  /// The result, then each argument: `r` is float or double, `i` is int, `l` is long long.
  std::string_view signature;
  std::uint8_t weight;  ///< Roughly the instructions a GPU spends on the float version.
  double (*compute)(const MathArguments&);
};

struct MathCall {
  std::uint8_t index;  ///< For `math_function`.
  bool single;         ///< The float version.
};

/// Looks up a C name such as "sinf" or "pow".
std::optional<MathCall> find_math_function(std::string_view name);
const MathFunction& math_function(std::uint8_t index);

}  // namespace warpbox::ptx
