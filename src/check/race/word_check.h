// The race test itself, for one thread and one word.
//
// Two accesses race if they overlap, one writes, neither happens before the other, and they are not
// morally strong: both atomic or volatile, of one size, and in each other's scope (PTX 8.7).
// A strong write also comes before whatever follows a strong read that observed it (PTX 8.9.5).
//
// A word remembers only what a later access could race with. Without fences that is little: of any
// two threads in different blocks, a third is unordered with at least one. With fences every
// unordered thread may matter, and kMostStamps of them are kept for each instruction.
#pragma once

#include "check/race/race_log.h"
#include "check/race/shadow.h"

namespace warpbox::check {

inline constexpr std::size_t kMostStamps = 256;

/// Checks the lanes of one access. Make one per access.
class WordCheck {
 public:
  WordCheck(const Launch& launch, const HappensBefore& order, RaceLog& log, Shadow& shadow,
            const Access& access);

  /// Names the lane for the calls that follow. It stands for `weight` lanes in any race it has.
  /// It `updates` if it stores what it computed from a volatile read of the same address.
  void start_lane(unsigned lane, unsigned weight = 1, bool updates = false);

  /// Checks these bytes of a word against its entries, and records the access.
  void visit(ShadowEntry& word, unsigned bytes) {
    if (word.bytes == 0 && word.next == 0) {
      word = {.stamp = me_,
              .pc = access_.pc,
              .bytes = bytes,
              .writes = writes_,
              .visible = strong_ && writes_};
      return;
    }
    visit_entries(word, bytes);
  }

  /// The same as `start_lane` and `visit`, for a plain access to one whole word.
  void visit_plain_word(unsigned lane, ShadowEntry& word) {
    if (word.bytes == 0 && word.next == 0) {
      word = first_entry_;
      word.stamp.thread += lane;
      return;
    }
    start_lane(lane);
    visit_entries(word, kWholeWord);
  }

 private:
  void visit_entries(ShadowEntry& word, unsigned bytes);
  bool is_copy(const ShadowEntry& entry) const;
  void examine(ShadowEntry& entry, unsigned bytes);
  void examine_forgotten(const ShadowEntry& entry);
  void examine_strong_pair(ShadowEntry& entry);
  void check_update(const ShadowEntry& entry, Stamp write);
  bool is_polled() const;
  void check_warp_exchange(const ShadowEntry& entry);
  void report(const ShadowEntry& entry, Stamp earlier, Hazard hazard);

  bool precedes(Stamp earlier) const { return order_.precedes(earlier, access_.who, me_.thread); }
  bool same_block(Stamp other) const {
    return order_.block_of(other.thread) == order_.block_of(me_.thread);
  }
  bool in_scope(const ptx::Instruction& other, Stamp stamp) const;
  bool was_observed(const ShadowEntry& entry, Stamp write) const;
  bool was_awaited(const ShadowEntry& entry, Stamp write) const;
  void observe(const ShadowEntry& entry, Stamp write);
  void supersede(ShadowEntry& entry);

  void record(ShadowEntry& entry);
  void thin_out(std::uint32_t set_index);
  bool is_represented(StampSet& set) const;

  const Launch& launch_;
  const HappensBefore& order_;
  RaceLog& log_;
  Shadow& shadow_;
  const Access& access_;
  const ptx::Instruction& instruction_;
  const bool writes_, strong_;
  const ShadowEntry first_entry_;  ///< What lane 0 would leave in an untouched word.

  const ShadowEntry* word_ = nullptr;  ///< The one being visited.
  Stamp me_;
  unsigned lane_ = 0, weight_ = 1;
  bool updates_ = false;
  std::uint32_t last_reported_ = 0;  ///< An instruction, plus one: a wide access counts once.
};

inline void WordCheck::start_lane(unsigned lane, unsigned weight, bool updates) {
  const Stamp first = first_entry_.stamp;
  me_ = {first.thread + lane, strong_ ? order_.stamp(access_.who, 0).tick : first.tick};
  lane_ = lane;
  weight_ = weight;
  updates_ = updates;
  last_reported_ = 0;
}

/// Whether the checker treats an access as strong. The plain load that seeds a compare-and-swap
/// loop counts: the loop is right whatever that load returns.
bool counts_as_strong(const ptx::Program& program, const ptx::Instruction& instruction);

}  // namespace warpbox::check
