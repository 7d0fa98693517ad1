// Seeded random numbers that are the same with every compiler and standard library.
#pragma once

#include <bit>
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

/// Where `index` lands in a seeded permutation of the numbers below `count`, with no table. Each
/// step permutes the numbers of so many bits, and a result that is too large goes round again.
inline std::uint64_t shuffled(std::uint64_t index, std::uint64_t count, std::uint64_t seed) {
  const unsigned bits = std::bit_width(count);
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - bits);
  do {
    Random keys{seed};
    for (int round = 0; round < 4; ++round) {
      const std::uint64_t key = keys.next();
      index = (index * (key | 1) + (key >> 32)) & mask;
      index ^= index >> (bits + 1) / 2;
    }
  } while (index >= count);
  return index;
}

}  // namespace warpbox::machine
