// Reading and writing the registers of single lanes.
#pragma once

#include "machine/events.h"

namespace warpbox::machine {

inline std::uint64_t read_lane(const ptx::Lanes& lanes, ptx::Operand row, unsigned lane) {
  return row.wide ? lanes.row<std::uint64_t>(row)[lane] : lanes.row<std::uint32_t>(row)[lane];
}

inline void write_lane(const ptx::Lanes& lanes, ptx::Operand row, unsigned lane,
                       std::uint64_t value) {
  if (row.wide) {
    lanes.row<std::uint64_t>(row)[lane] = value;
  } else {
    lanes.row<std::uint32_t>(row)[lane] = static_cast<std::uint32_t>(value);
  }
}

/// For the arguments and the results of a call.
inline void copy_rows(const ptx::Lanes& from, const std::vector<ptx::Operand>& sources,
                      const ptx::Lanes& to, const std::vector<ptx::Operand>& destinations) {
  for (std::size_t i = 0; i < std::min(sources.size(), destinations.size()); ++i) {
    for (const unsigned lane : EachLane{from.active}) {
      write_lane(to, destinations[i], lane, read_lane(from, sources[i], lane));
    }
  }
}

inline LaneMask read_predicate(const ptx::Lanes& lanes, ptx::Operand predicate) {
  const LaneMask value = *lanes.row<LaneMask>(predicate);
  return predicate.negated ? ~value : value;
}

/// Changes only the active lanes.
inline void write_predicate(const ptx::Lanes& lanes, ptx::Operand predicate, LaneMask value) {
  LaneMask& bits = *lanes.row<LaneMask>(predicate);
  bits = (bits & ~lanes.active) | (value & lanes.active);
}

}  // namespace warpbox::machine
