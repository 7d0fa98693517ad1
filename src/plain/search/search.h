// Every way in which a launch can end on the plain machine: a depth-first search of its states.
//
// A state that has been seen is not explored again, so a spin loop is one state and not a path
// without end. Interleavings are searched first: an end that one of them gives gets the simpler
// story, and the others are known to need a weak machine.
#pragma once

#include <warpbox/ends.h>

#include "plain/state.h"

namespace warpbox::plain {

enum class Reduction : std::uint8_t {
  On,
  Off,  ///< Every move in every state. The tests hold the reduction to this.
};

/// Leaves memory as it was.
LaunchEnds find_ends(const Setup& setup, const SearchOptions& options,
                     Reduction reduction = Reduction::On);

}  // namespace warpbox::plain
