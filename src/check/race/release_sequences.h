// What has been released at each address: see happens_before.h.
#pragma once

#include <unordered_map>

#include "check/race/knowledge.h"

namespace warpbox::check {

/// A store and the atomics that have followed it at one address.
struct ReleaseSequence {
  std::uint64_t id = 0;  ///< 0 if there is none.
  Knowledge released;
  std::uint32_t releaser = 0;  ///< The thread that last wrote here with st.release, plus one.
};

/// The lanes of a warp mostly use neighbouring words, so these are kept and looked up together.
class ReleaseSequences {
 public:
  bool empty() const { return groups_.empty(); }
  std::size_t size() const { return groups_.size() * kWordsPerGroup; }

  ReleaseSequence* find(std::uint64_t address) {
    if (key_of(address) != recent_key_) {
      recent_key_ = key_of(address);
      const auto found = groups_.find(recent_key_);
      recent_ = found != groups_.end() ? &found->second : nullptr;
    }
    ReleaseSequence* sequence = recent_ != nullptr ? &(*recent_)[word_of(address)] : nullptr;
    return sequence != nullptr && sequence->id != 0 ? sequence : nullptr;
  }
  ReleaseSequence& operator[](std::uint64_t address) {
    if (key_of(address) != recent_key_ || recent_ == nullptr) {
      recent_key_ = key_of(address);
      recent_ = &groups_[recent_key_];
    }
    return (*recent_)[word_of(address)];
  }
  void forget(const LiveThreads& live) {
    for (auto& [key, group] : groups_) {
      for (ReleaseSequence& sequence : group) sequence.released.forget(live);
    }
  }

 private:
  static constexpr std::uint64_t kWordsPerGroup = 16;
  using Group = std::array<ReleaseSequence, kWordsPerGroup>;

  static std::size_t word_of(std::uint64_t address) { return address / 4 % kWordsPerGroup; }
  /// An address within a word has a group apart from the word's own.
  static std::uint64_t key_of(std::uint64_t address) { return address - word_of(address) * 4; }

  std::unordered_map<std::uint64_t, Group> groups_;
  std::uint64_t recent_key_ = 0;
  Group* recent_ = nullptr;  ///< Null if that key has no group.
};

}  // namespace warpbox::check
