// A short cut for the bytes of shared memory that only one thread touches between two barriers.
//
// Four threads that each own a byte of a word would give it a long list of entries. Here the whole
// word takes one small record. When a second thread comes to one of its bytes, or an access of
// another size, the record turns into the entries that the word would have had.
//
// It keeps no ticks, so it is for kernels in which only barriers order threads.
#pragma once

#include "check/race/shadow.h"

namespace warpbox::check {

class OwnedBytes {
 public:
  /// For a plain access of one or two bytes. `words` are the ordinary shadow's, of which those from
  /// before the last barrier are void. Returns the lanes that need the ordinary check.
  LaneMask record(const Access& access, const Launch& launch, const HappensBefore& order,
                  std::span<const ShadowEntry> words);

  /// Must come before the ordinary check of the word at this index.
  void hand_over(std::size_t index, ShadowEntry& word, Shadow& shadow) {
    if (!sites_.empty() && words_[index].era == era_) make_entries(words_[index], word, shadow);
  }

  /// At a barrier.
  void clear() {
    sites_.clear();
    ++era_;
  }

 private:
  static constexpr unsigned kMostSites = 22;

  /// An access in the source.
  struct Site {
    std::uint32_t pc = 0;
    bool writes = false;
  };
  struct Byte {
    std::uint32_t owner : 10;          ///< A thread of the block.
    std::uint32_t sites : kMostSites;  ///< A bit for each that it has touched the byte with.
  };
  struct Word {
    std::uint32_t era = 0;   ///< If it is not the present one, the record is void.
    std::uint32_t size = 0;  ///< Of all its accesses, each of which counts at its first byte.
    std::array<Byte, kWordBytes> bytes{};
  };

  void make_entries(Word& owned, ShadowEntry& word, Shadow& shadow) const;

  std::vector<Word> words_;
  std::vector<Site> sites_;  ///< Since the last barrier.
  Stamp first_;              ///< The block's first thread, at that barrier.
  std::uint32_t era_ = 1;
};

}  // namespace warpbox::check
