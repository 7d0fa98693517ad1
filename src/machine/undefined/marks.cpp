#include "machine/undefined/marks.h"

#include <algorithm>

namespace warpbox::machine {

void MarkedMemory::reset(std::size_t offset, std::size_t bytes, bool defined) {
  states_.resize(std::max(states_.size(), offset + bytes));
  std::fill_n(states_.begin() + static_cast<std::ptrdiff_t>(offset), bytes,
              defined ? ByteState::Defined : ByteState::Unwritten);
}

MarkedBytes MarkedMemory::read(std::size_t offset, unsigned bytes) const {
  MarkedBytes found;
  for (unsigned byte = 0; byte < bytes && offset + byte < states_.size(); ++byte) {
    const ByteState state = states_[offset + byte];
    if (state != ByteState::Defined) found.undefined |= 1U << byte;
    if (state != ByteState::HoldsUndefined) continue;
    found.known_bits |= std::uint64_t{known_bits_.at(offset + byte)} << 8 * byte;
    if (!found.origin) found.origin = origins_.at((offset + byte) / 4);
  }
  return found;
}

void MarkedMemory::write(std::size_t offset, unsigned bytes, const MarkedBytes& value) {
  if (value.undefined != 0) states_.resize(std::max(states_.size(), offset + bytes));
  for (unsigned byte = 0; byte < bytes && offset + byte < states_.size(); ++byte) {
    const bool is_defined = (value.undefined >> byte & 1) == 0;
    states_[offset + byte] = is_defined     ? ByteState::Defined
                             : value.origin ? ByteState::HoldsUndefined
                                            : ByteState::Unwritten;
    if (is_defined || !value.origin) continue;
    known_bits_.set(offset + byte, static_cast<std::uint8_t>(value.known_bits >> 8 * byte));
    origins_[(offset + byte) / 4] = *value.origin;
  }
}

}  // namespace warpbox::machine
