// A hash table in one array, for millions of small entries that are never removed.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace warpbox::check {

/// Maps a pair of numbers to a number that is not zero.
class FlatMap {
 public:
  std::size_t size() const { return size_; }
  /// Zero if the pair has no entry.
  std::uint32_t at(std::uint32_t group, std::uint64_t key) const {
    return slots_[place(group, key)].value;
  }
  void set(std::uint32_t group, std::uint64_t key, std::uint32_t value) {
    Slot& slot = slots_[place(group, key)];
    size_ += slot.value == 0 ? 1 : 0;
    slot = {key, group, value};
    if (size_ > slots_.size() / 2) grow();
  }

 private:
  struct Slot {
    std::uint64_t key;
    std::uint32_t group, value;
  };

  std::size_t place(std::uint32_t group, std::uint64_t key) const {
    constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    std::size_t at =
        (key + group * kGoldenRatio) * kGoldenRatio >> (64 - std::countr_zero(slots_.size()));
    while (slots_[at].value != 0 && (slots_[at].key != key || slots_[at].group != group)) {
      at = (at + 1) & (slots_.size() - 1);
    }
    return at;
  }
  void grow() {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(slots_.size() * 2));
    for (const Slot& slot : old) {
      if (slot.value != 0) slots_[place(slot.group, slot.key)] = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(1024);
  std::size_t size_ = 0;
};

}  // namespace warpbox::check
