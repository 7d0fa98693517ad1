// Small values that every part of warpbox shares.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace warpbox {

/// An address as kernels see it. The host cannot dereference one that `Gpu::allocate` returned.
using DevicePointer = std::uint64_t;

struct Dim3 {
  std::uint32_t x = 1, y = 1, z = 1;

  std::uint64_t volume() const { return std::uint64_t{x} * y * z; }
  /// The coordinates of the element with this linear index; x varies fastest.
  Dim3 coordinates(std::uint64_t index) const {
    return {static_cast<std::uint32_t>(index % x), static_cast<std::uint32_t>(index / x % y),
            static_cast<std::uint32_t>(index / x / y)};
  }
  bool operator==(const Dim3&) const = default;
};

/// A place in the user's source. Line 0 means unknown.
struct SourceLocation {
  std::string file;
  std::uint32_t line = 0, column = 0;

  bool operator==(const SourceLocation&) const = default;
};

/// One GPU thread and the SM it ran on.
struct ThreadId {
  Dim3 block{0, 0, 0}, thread{0, 0, 0};
  std::uint32_t sm = 0;

  bool operator==(const ThreadId&) const = default;
};

/// The base of everything warpbox throws. `what()` is a complete message for the user.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A bad option or an unreadable file (exit status 64).
struct UsageError : Error {
  using Error::Error;
};

/// Source or PTX that does not compile, or that warpbox cannot run (exit status 65).
struct CompileError : Error {
  using Error::Error;
};

inline constexpr int kExitUsage = 64, kExitCompile = 65, kExitFinding = 66;

}  // namespace warpbox
