// A sparse set of byte addresses.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>

namespace warpbox::check {

class ByteSet {
 public:
  static constexpr std::uint64_t kPageBytes = 4096;
  using Page = std::array<std::uint64_t, kPageBytes / 64>;

  void add(std::uint64_t address, std::uint64_t bytes);
  void add(const ByteSet& other);
  /// The lowest address in both.
  std::optional<std::uint64_t> first_shared(const ByteSet& other) const;
  bool contains(const ByteSet& other) const;
  /// By the page's address.
  const std::map<std::uint64_t, Page>& pages() const { return pages_; }

 private:
  std::map<std::uint64_t, Page> pages_;
};

}  // namespace warpbox::check
