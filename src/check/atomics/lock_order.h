// Finds a lock's missing fence also in a run that never needed it.
//
// The first holder of a lock needs no fence after taking it, and the last none before freeing it.
// But the threads could have come in the other order. So where one holder has used a word that a
// later one writes, both must have the fences for that order too.
#pragma once

#include <unordered_map>

#include "check/atomics/strong_words.h"

namespace warpbox::check {

class LockOrder {
 public:
  LockOrder(const Describer& describe, const AtomicsPlan& plan)
      : describe_(describe), plan_(plan) {}

  void fence(const WarpId& who, LaneMask lanes, ptx::Scope scope);
  void access(const StrongAccess& access);
  std::vector<Mistake> take_mistakes(Kinship& kinship);

 private:
  /// A thread's hold on a lock.
  struct Hold {
    Trace take;
    std::uint64_t lock = 0, free_value = 0;
    Fenced fenced = Fenced::No;  ///< Since it was taken.
  };
  /// An access to the data under a lock.
  struct Use {
    Trace access;
    Hold hold;
  };
  /// What a holder has written, and an earlier one might have come to afterwards.
  struct Debt {
    Use earlier;
    Trace write;
    std::uint32_t kin = 0;
    Fenced fenced = Fenced::No;  ///< Since the write.
    std::size_t draft = 0;       ///< A place in `drafts_`.
  };
  struct Holder {
    Hold hold;
    std::vector<Debt> debts;
  };
  struct Found {
    Mistake mistake;
    std::uint32_t kin = 0, lock_kin = 0;
  };

  void use(const StrongAccess& access, Holder& holder);
  void settle(const Debt& debt, const StrongAccess& unlock);

  const Describer& describe_;
  const AtomicsPlan& plan_;
  std::unordered_map<std::uint32_t, Holder> holders_;  ///< By thread, for its innermost lock.
  std::unordered_map<std::uint64_t, std::vector<Use>>
      uses_;  ///< By address: each instruction's last.

  /// For each two instructions, a mistake that lacks only its threads and its lock.
  std::vector<Mistake> drafts_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> draft_places_;
  std::map<std::size_t, Found> found_;  ///< By draft.
};

}  // namespace warpbox::check
