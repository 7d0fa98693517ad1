// Shadow memory: who has touched each word, as far as that can still matter.
//
// A word has a short list of entries, one for each instruction that has touched it. An entry holds
// one stamp, or a set of them when several threads got there unordered.
#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "check/race/happens_before.h"

namespace warpbox::check {

inline constexpr std::uint32_t kWordBytes = 4;
inline constexpr unsigned kWholeWord = 0xf;  ///< A bit for each of its bytes.

/// Whether two accesses are one in the source, which unrolling or inlining has copied.
inline bool are_copies(const ptx::Instruction& one, const ptx::Instruction& other) {
  return one.location == other.location && one.op == other.op && one.bytes() == other.bytes();
}

struct ShadowEntry {
  Stamp stamp;  ///< For a set, `thread` is its index and `tick` is that of a member.
  std::uint32_t pc : 25;
  std::uint32_t bytes : 4;  ///< Which of the word's; none if the entry is vacant.
  std::uint32_t writes : 1;
  std::uint32_t is_set : 1;
  /// Its last stamp is a strong write that a strong read would observe now: nothing but atomics
  /// has written the word since.
  std::uint32_t visible : 1;
  std::uint32_t next;  ///< An index into Shadow::entries, plus one.
};

using StampSet = std::vector<Stamp>;

/// The strong reads that observed one strong write.
struct Observation {
  std::uint32_t write_tick = 0;
  StampSet readers;
  StampSet waiters;  ///< Those of them that decided by the value whether to go on.
  bool overflowed = false;
};

/// What is left of the stamps that a full set has dropped.
struct Forgotten {
  StampSet blocks;  ///< The latest of each block, in the order of the blocks.
  bool overflowed = false;
};

/// What the words of one memory keep beyond their first entries.
struct Shadow {
  struct WriteKey {
    const ShadowEntry* entry;
    std::uint32_t thread;
    bool operator==(const WriteKey&) const = default;
  };
  struct WriteHash {
    std::size_t operator()(const WriteKey& key) const {
      return reinterpret_cast<std::uintptr_t>(key.entry) ^ key.thread * 0x9e3779b97f4a7c15;
    }
  };

  std::deque<ShadowEntry> entries;  ///< A deque, so that entries stay where they are.
  std::vector<StampSet> sets;
  std::unordered_map<WriteKey, Observation, WriteHash> observations;
  std::unordered_map<std::uint32_t, Forgotten> forgotten;  ///< By set.

  ShadowEntry* next(const ShadowEntry& entry) {
    return entry.next != 0 ? &entries[entry.next - 1] : nullptr;
  }

  std::span<const Stamp> stamps(const ShadowEntry& entry) const {
    if (entry.is_set != 0) return sets[entry.stamp.thread];
    return {&entry.stamp, 1};
  }

  /// Turns the entry into a set if it is not one.
  StampSet& as_set(ShadowEntry& entry) {
    if (entry.is_set == 0) {
      sets.emplace_back().reserve(2);
      sets.back().push_back(entry.stamp);
      entry.stamp.thread = static_cast<std::uint32_t>(sets.size() - 1);
      entry.is_set = 1;
    }
    return sets[entry.stamp.thread];
  }

  /// Puts a stamp in a vacant entry of the word, or in a new one.
  ShadowEntry& add(ShadowEntry& word, Stamp stamp, std::uint32_t pc, unsigned bytes, bool writes) {
    ShadowEntry* entry = &word;
    while (entry->bytes != 0 && entry->next != 0) entry = next(*entry);
    if (entry->bytes != 0) {
      entry->next = static_cast<std::uint32_t>(entries.size() + 1);
      entry = &entries.emplace_back();
    }
    return *entry = {
               .stamp = stamp, .pc = pc, .bytes = bytes, .writes = writes, .next = entry->next};
  }

  void clear() {
    entries.clear();
    sets.clear();
    if (!observations.empty()) observations.clear();
    if (!forgotten.empty()) forgotten.clear();
  }
};

}  // namespace warpbox::check
