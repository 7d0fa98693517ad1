// Finds strong stores that wipe out another thread's write: after a check that no longer holds, or
// with no check at all.
#pragma once

#include "check/atomics/strong_words.h"

namespace warpbox::check {

class Overwrites {
 public:
  Overwrites(const Describer& describe, const AtomicsPlan& plan, const SignalOrder& signals)
      : describe_(describe), plan_(plan), signals_(signals), looks_(describe.launch.block_slots) {}

  void start_block(const WarpId& block) { looks_[block.block_slot].clear(); }
  /// Comes before the access has changed the word. True for the store of a check-then-act.
  bool access(const StrongAccess& access, const StrongWord& word);
  /// Whether the thread's latest read of the word saw its latest write, and was a wait for it.
  bool has_awaited(const StrongAccess& access, const StrongWord& word) const;
  std::vector<Mistake> take_mistakes(Kinship& kinship);

 private:
  /// A thread's latest read of a word, if it has not written the word since.
  struct Look {
    std::uint64_t address = 0;
    Trace read;
    std::uint32_t version = 0;
  };
  using Looks = std::vector<Look>;  ///< The latest few, oldest first.
  struct Found {
    Mistake mistake;
    std::uint32_t kin = 0;
  };

  const Look* find_look(const StrongAccess& access) const;
  void remember(const StrongAccess& access, const StrongWord& word);
  void check_act(const StrongAccess& store, const StrongWord& word, const Look& look);
  void check_rival_test(const StrongAccess& read, const StrongWord& word);
  void check_stores(const StrongAccess& store, const StrongWord& word);
  void add_check_then_act(const Trace& read, const Trace& store, const StrongAccess& on_word,
                          bool overwrote);

  const Describer& describe_;
  const AtomicsPlan& plan_;
  const SignalOrder& signals_;
  std::vector<std::vector<Looks>> looks_;  ///< By block slot and thread.
  /// By the two instructions.
  std::map<std::pair<std::uint32_t, std::uint32_t>, Found> checks_, stores_;
};

}  // namespace warpbox::check
