// One number for a state of the plain machine, to tell whether it has been seen before.
//
// Registers that will never be read again are left out, or the same situation would count as new
// for each way of getting there. Two of a million states share a number once in 30 million
// searches.
#pragma once

#include "plain/state.h"

namespace warpbox::plain {

class Fingerprints {
 public:
  explicit Fingerprints(const machine::Launch& launch);

  /// Of all that decides what can happen next. `live` lists the threads that are, in order.
  std::uint64_t of_state(State& state, std::span<const ThreadIndex> live) const;

 private:
  std::uint64_t of_thread(const State& state, const Thread& thread) const;

  /// By instruction: the registers that may be read from there on before they are written.
  std::vector<std::vector<std::uint32_t>> live_;
};

/// Of what the host can learn from a launch that has ended.
std::uint64_t fingerprint_of_end(const State& state);
/// And from one that hangs.
std::uint64_t fingerprint_of_hang(const State& state);

}  // namespace warpbox::plain
