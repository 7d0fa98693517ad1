// What is known of each word that has had a strong access.
#pragma once

#include <algorithm>
#include <deque>
#include <map>

#include "check/atomics/signal_order.h"
#include "check/diagnosis/flat_map.h"

namespace warpbox::check {

struct StrongWord {
  Trace last;  ///< Its latest write.
  /// If that was an update, the latest before it by another thread, from another block if any was.
  Trace other;
  std::uint64_t value = 0;    ///< What `last` left.
  std::uint32_t version = 0;  ///< Counts the writes.
  std::uint32_t kin = 0;      ///< Of the latest access.
  std::uint32_t block = 0;    ///< In shared memory, whose word it is.
  bool was_checked = false;   ///< `last` is the second half of a check-then-act.
  std::shared_ptr<Flag> flag;
};

class StrongWords {
 public:
  /// Stays valid until the launch ends.
  StrongWord& at(const Access& access, unsigned lane) {
    // The blocks that follow each other in a slot use the same entries.
    const bool is_shared = access.allocation == nullptr;
    const std::uint32_t group = is_shared ? access.who.block_slot + 1 : 0;
    const std::uint64_t key = (is_shared ? 0 : access.allocation->base) + access.offset(lane);
    std::uint32_t place = places_.at(group, key);
    if (place == 0) {
      words_.emplace_back();
      places_.set(group, key, place = words_.size());
    }
    StrongWord& word = words_[place - 1];
    const auto block = static_cast<std::uint32_t>(access.who.block);
    if (is_shared && word.block != block) word = {.block = block};
    return word;
  }
  std::deque<StrongWord>& all() { return words_; }

 private:
  FlatMap places_;  ///< In `words_`, plus one.
  std::deque<StrongWord> words_;
};

/// Sorts instructions into families: two are kin if they have accessed one word, also by way of a
/// third. A flag and its data are of two families. The parents in a union-find are all of one, so
/// none of them is the flag for another.
class Kinship {
 public:
  /// A number, never 0, for this instruction on this variable.
  std::uint32_t member(const Access& access) {
    std::uint64_t variable = access.shared_variable;
    if (access.allocation != nullptr) {
      variable = access.allocation->kind == MemoryKind::Heap ? ~0ULL : access.allocation->base;
    }
    const auto [entry, is_new] = members_.try_emplace({access.pc, variable}, parents_.size());
    if (is_new) parents_.push_back(entry->second);
    return entry->second;
  }
  void unite(std::uint32_t one, std::uint32_t other) { parents_[family(one)] = family(other); }
  bool are_kin(std::uint32_t one, std::uint32_t other) { return family(one) == family(other); }

  /// Whether `test(pc)` holds for an instruction of this one's family.
  template <class Test>
  bool any_kin(std::uint32_t one, Test test) {
    return std::ranges::any_of(members_, [&](const auto& entry) {
      return are_kin(one, entry.second) && test(entry.first.first);
    });
  }

 private:
  std::uint32_t family(std::uint32_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  std::map<std::pair<std::uint32_t, std::uint64_t>, std::uint32_t> members_;
  std::vector<std::uint32_t> parents_{0};
};

}  // namespace warpbox::check
