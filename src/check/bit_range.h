// Ranges of bits in an array of words, one bit for each byte of some memory.
#pragma once

#include <algorithm>

#include "machine/events.h"

namespace warpbox::check {

/// Calls `visit(word, mask)` for each word that the bits [first, first + count) lie in.
template <class Visit>
void for_each_mask(std::uint64_t first, std::uint64_t count, Visit visit) {
  while (count != 0) {
    const std::uint64_t here = std::min(count, 64 - first % 64);
    visit(first / 64, ~std::uint64_t{0} >> (64 - here) << first % 64);
    first += here;
    count -= here;
  }
}

/// Calls `visit(offset, bytes)` for the lanes of an access, in one call if they are adjacent.
template <class Visit>
void for_each_range(const machine::Access& access, Visit visit) {
  if (access.dense()) {
    const unsigned first = std::countr_zero(access.lanes);
    return visit(access.offset(first), (std::bit_width(access.lanes) - first) * access.bytes);
  }
  for (auto rest = access.lanes; rest != 0; rest &= rest - 1) {
    visit(access.offset(std::countr_zero(rest)), access.bytes);
    if (access.one_address()) return;
  }
}

}  // namespace warpbox::check
