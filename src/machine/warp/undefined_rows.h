// Which lanes of a warp's registers hold an undefined value, and where each came from.
//
// This is the shadow of MemorySanitizer, with one bit for each lane of a row. undefined_values.h
// has the rules by which instructions change it.
#pragma once

#include <array>
#include <map>
#include <unordered_map>
#include <vector>

#include "machine/fault.h"

namespace warpbox::machine {

/// The undefined lanes of one value.
struct Undefined {
  LaneMask lanes = 0;
  std::array<AbsentRead, kWarpSize> origins;  ///< Only those lanes have one.
};

/// Rows are numbered by whoever uses this. One that was never set is defined.
class UndefinedRows {
 public:
  bool any() const { return undefined_rows_ != 0; }
  LaneMask lanes(std::uint32_t row) const { return row < lanes_.size() ? lanes_[row] : 0; }

  /// Adds the row's undefined lanes among these to `value`. Those it has keep their origin.
  void add_to(Undefined& value, std::uint32_t row, LaneMask among) const {
    const LaneMask added = lanes(row) & among & ~value.lanes;
    if (added == 0) return;
    const auto& origins = origins_.at(row);
    for (const unsigned lane : EachLane{added}) value.origins[lane] = origins[lane];
    value.lanes |= added;
  }

  /// The `written` lanes of the row get this value.
  void set(std::uint32_t row, LaneMask written, const Undefined& value) {
    const LaneMask before = lanes(row), added = value.lanes & written;
    if ((before | added) == 0) return;
    if (row >= lanes_.size()) lanes_.resize(row + 1);
    lanes_[row] = (before & ~written) | added;
    if (before == 0) ++undefined_rows_;
    if (lanes_[row] == 0) --undefined_rows_;
    if (added == 0) return;
    auto& origins = origins_[row];
    for (const unsigned lane : EachLane{added}) origins[lane] = value.origins[lane];
  }

  void clear() {
    lanes_.clear();
    undefined_rows_ = 0;
  }

 private:
  std::uint32_t undefined_rows_ = 0;
  std::vector<LaneMask> lanes_;
  std::unordered_map<std::uint32_t, std::array<AbsentRead, kWarpSize>> origins_;
};

/// The words of a block's shared memory that are undefined, by their address divided by four.
using UndefinedWords = std::map<std::uint64_t, AbsentRead>;

/// All that is undefined in one warp.
struct UndefinedValues {
  bool any = false;  ///< Here or in shared memory. If not, nothing need be followed.
  UndefinedRows registers;
  UndefinedRows stack;  ///< Local memory, with a row for every four bytes.
  /// The lanes that an undefined value has sent down one arm of a branch, and where the arms join.
  Undefined astray;
  std::array<std::uint32_t, kWarpSize> joins_at;
  /// Rows, and the lanes in which they become undefined at the join.
  std::vector<std::pair<std::uint32_t, LaneMask>> at_join;

  void clear() {
    if (!any) return;
    registers.clear();
    stack.clear();
    astray.lanes = 0;
    at_join.clear();
    any = false;
  }
};

}  // namespace warpbox::machine
