// Finds data that a flag hands over without the fences that this takes.
//
// A writes the data and then a flag. B sees the flag, and because of that goes on to the data. If
// the signal order covers the two accesses to the data and happens-before does not, they are a
// suspect. A replay then follows the way from one to the other: see hand_off_tracer.h.
#pragma once

#include "check/atomics/strong_words.h"

namespace warpbox::check {

struct Suspect {
  Trace write, use;
  Sighting sighting;
  std::uint64_t address = 0;
  std::uint32_t kin = 0;
  /// For the value that the data began with. Null in shared memory and on a kernel's heap.
  const machine::Allocation* allocation = nullptr;
  bool read_old_value = false;
  Mistake mistake;  ///< Without its details.
};

class HandOffs {
 public:
  HandOffs(const Describer& describe, const AtomicsPlan& plan, const SignalOrder& signals)
      : describe_(describe), plan_(plan), signals_(signals) {}

  /// For an earlier write to the same word. If it is `on_its_way`, memory has yet to serve it.
  void check(const Trace& write, const StrongAccess& use, bool on_its_way);

  /// Those that the whole launch has not cleared.
  std::vector<Suspect> take_suspects(Kinship& kinship);

 private:
  void suspect(const Trace& write, const StrongAccess& use, const Sighting& sighting, bool is_old);

  const Describer& describe_;
  const AtomicsPlan& plan_;
  const SignalOrder& signals_;
  std::vector<Suspect> suspects_;
  std::map<std::array<std::uint32_t, 3>, std::size_t> places_;  ///< By their instructions.
};

/// Completes a mistake whose first two places are the accesses to the data.
void add_hand_off(Mistake& mistake, MissingFence details);

}  // namespace warpbox::check
