#include "check/byte_set.h"

#include "check/bit_range.h"

namespace warpbox::check {

void ByteSet::add(std::uint64_t address, std::uint64_t bytes) {
  while (bytes != 0) {
    const std::uint64_t offset = address % kPageBytes, here = std::min(bytes, kPageBytes - offset);
    Page& page = pages_[address - offset];
    for_each_mask(offset, here,
                  [&](std::uint64_t word, std::uint64_t mask) { page[word] |= mask; });
    address += here;
    bytes -= here;
  }
}

void ByteSet::add(const ByteSet& other) {
  for (const auto& [address, theirs] : other.pages_) {
    Page& page = pages_[address];
    for (std::size_t word = 0; word < page.size(); ++word) page[word] |= theirs[word];
  }
}

std::optional<std::uint64_t> ByteSet::first_shared(const ByteSet& other) const {
  if (pages_.size() > other.pages_.size()) return other.first_shared(*this);
  for (const auto& [address, page] : pages_) {
    const auto theirs = other.pages_.find(address);
    for (std::size_t word = 0; theirs != other.pages_.end() && word < page.size(); ++word) {
      if (const std::uint64_t both = page[word] & theirs->second[word]) {
        return address + word * 64 + std::countr_zero(both);
      }
    }
  }
  return std::nullopt;
}

bool ByteSet::contains(const ByteSet& other) const {
  for (const auto& [address, theirs] : other.pages_) {
    const auto page = pages_.find(address);
    if (page == pages_.end()) return false;
    for (std::size_t word = 0; word < theirs.size(); ++word) {
      if ((theirs[word] & ~page->second[word]) != 0) return false;
    }
  }
  return true;
}

}  // namespace warpbox::check
