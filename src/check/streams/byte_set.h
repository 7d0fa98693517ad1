// A sparse set of byte addresses.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>

namespace warpbox::check {

/// Some of the bytes of one page.
class PageBytes {
 public:
  static constexpr std::uint64_t kSize = 4096;

  bool empty() const { return outline_ == 0; }
  /// One bit for each 64 bytes, set if any of them is in the set.
  std::uint64_t outline() const { return outline_; }
  void add(std::uint64_t offset, std::uint64_t bytes);
  void add(const PageBytes& other);
  void remove(const PageBytes& other);
  /// The lowest offset in both.
  std::optional<std::uint64_t> first_shared(const PageBytes& other) const;

 private:
  std::uint64_t outline_ = 0;
  std::array<std::uint64_t, kSize / 64> words_{};
};

/// By the page's address.
using ByteSet = std::map<std::uint64_t, PageBytes>;

void add_bytes(ByteSet& set, std::uint64_t address, std::uint64_t bytes);

}  // namespace warpbox::check
