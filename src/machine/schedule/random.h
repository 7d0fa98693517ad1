// Seeded random numbers that are the same with every compiler and standard library.
#pragma once

#include <cstdint>

namespace warpbox::machine {

/// SplitMix64.
struct Random {
  std::uint64_t state = 0;

  std::uint64_t next() {
    std::uint64_t z = state += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }
  std::uint64_t below(std::uint64_t limit) { return next() % limit; }
  bool one_in(std::uint64_t n) { return below(n) == 0; }
  /// Below 2^max_bits, with every order of magnitude equally likely: races need both near misses
  /// and long gaps.
  std::uint64_t delay(unsigned max_bits) { return below(std::uint64_t{2} << below(max_bits)); }
};

}  // namespace warpbox::machine
