// Dividing by a number that stays the same, with a multiplication: on many hosts a real division
// takes longer than all the rest of a transaction at L2.
#pragma once

#include <cstdint>

namespace warpbox::machine {

struct Divisor {
  struct Result {
    std::uint64_t quotient, remainder;
  };
  std::uint64_t value, reciprocal;

  explicit Divisor(std::uint32_t divisor)
      : value(divisor), reciprocal(~std::uint64_t{0} / divisor) {}

  Result divide(std::uint64_t number) const {
    // The estimate is right, or one too small.
    const auto estimate = static_cast<std::uint64_t>(__uint128_t{number} * reciprocal >> 64);
    const std::uint64_t rest = number - estimate * value;
    return rest < value ? Result{estimate, rest} : Result{estimate + 1, rest - value};
  }
};

}  // namespace warpbox::machine
