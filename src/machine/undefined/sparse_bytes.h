// A byte for each byte of some memory, nearly all of them 0.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <vector>

namespace warpbox::machine {

class SparseBytes {
 public:
  std::uint8_t at(std::uint64_t offset) const {
    const auto page = pages_.find(offset / kPageBytes);
    return page != pages_.end() ? page->second[offset % kPageBytes] : 0;
  }

  void set(std::uint64_t offset, std::uint8_t value) {
    if (value != at(offset)) pages_[offset / kPageBytes][offset % kPageBytes] = value;
  }

  /// Calls `visit(offset, value)` for those of a range that are not 0.
  template <class Visit>
  void for_each(std::uint64_t offset, std::uint64_t bytes, Visit visit) const {
    for (auto page = pages_.lower_bound(offset / kPageBytes);
         page != pages_.end() && page->first * kPageBytes < offset + bytes; ++page) {
      const std::uint64_t start = page->first * kPageBytes;
      const std::uint64_t end = std::min(offset + bytes, start + kPageBytes);
      for (std::uint64_t each = std::max(offset, start); each < end; ++each) {
        if (const std::uint8_t value = page->second[each - start]) visit(each, value);
      }
    }
  }

  /// `from` may be this very table.
  void copy(std::uint64_t to, const SparseBytes& from, std::uint64_t offset, std::uint64_t bytes) {
    std::vector<std::pair<std::uint64_t, std::uint8_t>> moved;
    from.for_each(offset, bytes, [&](std::uint64_t each, std::uint8_t value) {
      moved.emplace_back(to + each - offset, value);
    });
    for_each(to, bytes, [&](std::uint64_t each, std::uint8_t /*value*/) { set(each, 0); });
    for (const auto& [each, value] : moved) set(each, value);
  }

  void clear() { pages_.clear(); }

 private:
  static constexpr std::uint64_t kPageBytes = 1024;

  std::map<std::uint64_t, std::array<std::uint8_t, kPageBytes>> pages_;
};

}  // namespace warpbox::machine
