// How much PTX we accept. All of it is far above what real programs need.
#pragma once

#include <warpbox/basics.h>

#include <cstdint>

namespace warpbox::ptx {

// Past one of these, loading fails.
inline constexpr std::uint64_t kMaxTextBytes = 256 << 20;
inline constexpr std::uint64_t kMaxSyntaxItems = 4'000'000;  ///< Statements, operands and names.
inline constexpr std::uint32_t kMaxNesting = 64;
inline constexpr std::uint64_t kMaxVariableBytes = std::uint64_t{1} << 36;
inline constexpr std::uint64_t kMaxInitialBytes = 256 << 20;
inline constexpr std::uint64_t kMaxConstantRowBytes = 64 << 20;
inline constexpr std::uint64_t kMaxInstructions = 1'000'000;
inline constexpr std::uint64_t kMaxWork = 200'000'000;  ///< Steps of all analyses together.
inline constexpr std::uint32_t kMaxNameLength = 16384;

// Past one of these, the kernels that use the function are refused.
inline constexpr std::uint32_t kMaxVirtualRegisters = 2'000'000;
inline constexpr std::uint32_t kMaxRegisterBytes = 16384;  ///< Per thread, after allocation.
inline constexpr std::uint32_t kMaxParameterBytes = 32764;

/// Counts something down, so that no input takes long or takes much memory.
class Budget {
 public:
  Budget(std::uint64_t limit, const char* what) : limit_(limit), left_(limit), what_(what) {}

  void spend(std::uint64_t amount = 1) {
    if (amount > left_) {
      throw CompileError("error: the device code is too large: it needs more than " +
                         std::to_string(limit_) + " " + what_);
    }
    left_ -= amount;
  }

 private:
  std::uint64_t limit_, left_;
  const char* what_;
};

/// Thrown for something we cannot run. It stops only the kernels that can reach it.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace warpbox::ptx
