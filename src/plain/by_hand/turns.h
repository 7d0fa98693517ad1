// How threads run when nobody chooses: one after another, with nothing overtaken.
//
// A thread keeps its turn until it has to wait, or polls in vain, or has looped for long.
#pragma once

#include "plain/fingerprint.h"

namespace warpbox::plain {

struct Turns {
  std::vector<ThreadIndex> threads;  ///< In order.
  bool stale = false;                ///< Plain loads get the oldest value that they can.
  std::function<bool()> should_stop;
};

/// Runs until these threads are done, or `should_stop` says so. Returns false if neither will ever
/// happen, because they all wait or go round in circles.
bool take_turns(State& state, const Fingerprints& fingerprints, Turns turns);

}  // namespace warpbox::plain
