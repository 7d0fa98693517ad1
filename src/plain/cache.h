// What a block's L1 may still hold.
//
// Which lines a real L1 has is luck: a neighbour's load may have brought any of them in, and any
// may have been evicted. So we keep what could be there: every value that another block has
// overwritten since this block last saw something newer. A plain load may get any of those, or the
// latest.
#pragma once

#include <map>

#include "plain/thread.h"

namespace warpbox::plain {

using Granule = std::array<std::byte, kGranuleBytes>;

struct OldValue {
  ByteMask bytes = 0;
  Granule data{};  ///< Zero outside `bytes`.
};

/// By granule, oldest first.
using Cache = std::map<std::uint64_t, std::vector<OldValue>>;

/// How many old values a plain load from there can choose from.
unsigned count_old_values(const Cache& cache, const Target& target);

/// Turns `data` back to what the target held `age` writes ago, and forgets all that is older: a
/// cache never goes back in time. Any other access by the block has age 0.
void look_back(Cache& cache, const Target& target, unsigned age, Granule& data);

}  // namespace warpbox::plain
