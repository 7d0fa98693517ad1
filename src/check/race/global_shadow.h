// The shadow of one allocation, kept small by the way kernels really use memory.
//
// A coalesced access is a single run: consecutive threads on consecutive elements of one line. As
// long as a line sees only runs that plainly cannot race, that is all it stores. Anything else
// splits the line into 32 words with entries of their own.
#pragma once

#include <memory>

#include "check/race/shadow.h"

namespace warpbox::check {

inline constexpr std::uint32_t kShadowLineBytes = 128;

/// Plain accesses by consecutive threads of a warp to consecutive bytes of a line.
struct Run {
  Stamp stamp;  ///< Of the first thread.
  std::uint32_t pc = 0;
  std::uint8_t begin = 0, end = 0;  ///< Bytes within the line.
  std::uint8_t size_log2 = 0;       ///< Of the bytes per thread.
  bool writes = false;
  std::uint32_t next = 0;  ///< An index into the runs, plus one.
};

/// For each line of an allocation: 0 if untouched, or its first run, or with kSplit set its words.
using LineTable = std::vector<std::uint32_t>;

class GlobalShadow {
 public:
  Shadow shadow;

  /// Records a run of this warp if that needs no look at single words. False otherwise.
  bool try_run(std::uint32_t& line, const Run& run, const HappensBefore& order, const WarpId& who);

  /// The line's words. Splits it if it is not split.
  ShadowEntry* words(std::uint32_t& line) {
    if ((line & kSplit) == 0) split(line);
    return split_lines_[line & ~kSplit].data();
  }

  /// About how many stamps it holds.
  std::size_t size() const {
    return runs_.size() + split_lines_.size() * std::tuple_size_v<Words> + shadow.entries.size() +
           shadow.sets.size() + shadow.observations.size();
  }
  /// Adds the thread of each stamp. Returns how many there were.
  std::size_t add_threads(LiveThreads& live) const;

  void clear();

 private:
  static constexpr std::uint32_t kSplit = 1U << 31;
  using Words = std::array<ShadowEntry, kShadowLineBytes / kWordBytes>;

  void split(std::uint32_t& line);

  std::deque<Run> runs_;
  std::deque<Words> split_lines_;
};

/// Calls `visit(word, bytes)` for each word that `size` aligned bytes at `offset` lie in.
template <class Visit>
void for_each_word(std::uint64_t offset, std::uint32_t size, Visit visit) {
  if (size < kWordBytes) {
    return visit(offset / kWordBytes, ((1U << size) - 1) << offset % kWordBytes);
  }
  for (std::uint32_t word = 0; word < size / kWordBytes; ++word) {
    visit(offset / kWordBytes + word, kWholeWord);
  }
}

}  // namespace warpbox::check
