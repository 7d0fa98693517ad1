// How the fuzzers of PTX change their inputs.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <string>

/// The word, or the statement, around a random place in the text.
inline std::string_view random_piece(std::string_view text, const char* separators,
                                     std::minstd_rand& random) {
  const std::size_t place = random() % text.size();
  const std::size_t start = text.find_last_of(separators, place) + 1;
  return text.substr(start, text.find_first_of(separators, start) - start);
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t limit);

/// Changing bytes seldom gets past the parser, so mostly one piece is replaced with another.
inline std::size_t mutate_ptx(std::uint8_t* data, std::size_t size, std::size_t limit,
                              unsigned seed) {
  std::minstd_rand random(seed);
  if (size == 0 || random() % 6 == 0) return LLVMFuzzerMutate(data, size, limit);
  const char* separators = std::array{" \n,;.[](){}+|", " \n,;", ";"}[random() % 3];
  std::string text(data, data + size);
  const std::string_view old = random_piece(text, separators, random);
  const bool numeric = !old.empty() && old[0] >= '0' && old[0] <= '9';
  // Numbers at the edge of a power of two are the ones that get past a careless bounds check.
  const std::uint64_t edge = (std::uint64_t{1} << random() % 64) + random() % 9 - 4;
  text.replace(old.data() - text.data(), old.size(),
               numeric && random() % 2 == 0 ? std::to_string(random() % 4 == 0 ? 0 - edge : edge)
                                            : std::string(random_piece(text, separators, random)));
  text.resize(std::min(text.size(), limit));
  std::copy(text.begin(), text.end(), data);
  return text.size();
}
