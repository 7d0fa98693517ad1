#include "check/streams/byte_set.h"

#include "check/bit_range.h"

namespace warpbox::check {

void PageBytes::add(std::uint64_t offset, std::uint64_t bytes) {
  for_each_mask(offset, bytes, [&](std::uint64_t word, std::uint64_t mask) {
    words_[word] |= mask;
    outline_ |= std::uint64_t{1} << word;
  });
}

void PageBytes::add(const PageBytes& other) {
  outline_ |= other.outline_;
  for (std::size_t word = 0; word < words_.size(); ++word) words_[word] |= other.words_[word];
}

void PageBytes::remove(const PageBytes& other) {
  for (std::uint64_t rest = outline_ & other.outline_; rest != 0; rest &= rest - 1) {
    const int word = std::countr_zero(rest);
    words_[word] &= ~other.words_[word];
    if (words_[word] == 0) outline_ &= ~(std::uint64_t{1} << word);
  }
}

std::optional<std::uint64_t> PageBytes::first_shared(const PageBytes& other) const {
  for (std::uint64_t rest = outline_ & other.outline_; rest != 0; rest &= rest - 1) {
    const int word = std::countr_zero(rest);
    const std::uint64_t both = words_[word] & other.words_[word];
    if (both != 0) return word * 64 + std::countr_zero(both);
  }
  return std::nullopt;
}

void add_bytes(ByteSet& set, std::uint64_t address, std::uint64_t bytes) {
  while (bytes != 0) {
    const std::uint64_t offset = address % PageBytes::kSize;
    const std::uint64_t here = std::min(bytes, PageBytes::kSize - offset);
    set[address - offset].add(offset, here);
    address += here;
    bytes -= here;
  }
}

}  // namespace warpbox::check
