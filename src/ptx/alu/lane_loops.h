// Turns a function of one lane's values into a loop over a warp, written so that it vectorises.
//
// The loops compute all 32 lanes, active or not, and then keep the old value in the idle ones. So a
// lane function must be safe on any junk.
#pragma once

#include <bit>
#include <type_traits>
#include <utility>

#include "ptx/instruction.h"

// Rows are either the same or apart, so no lane's result is another lane's input.
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wpass-failed"  // A loop that stays scalar is still right.
#define WARPBOX_INDEPENDENT_LANES _Pragma("clang loop vectorize(assume_safety)")
#else
#define WARPBOX_INDEPENDENT_LANES _Pragma("GCC ivdep")
#endif

namespace warpbox::ptx {

/// What a row stores for a value of type T.
template <class T>
using Cell = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

template <class T>
inline constexpr auto kLaneBits = [] {
  std::array<T, kWarpSize> bits{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) bits[lane] = T{1} << lane;
  return bits;
}();

/// All ones if the lane is in the mask. A table, because not every processor shifts by a vector.
template <class T>
[[gnu::always_inline]] inline T spread(LaneMask mask, unsigned lane) {
  return (T{mask} & kLaneBits<T>[lane]) == kLaneBits<T>[lane] ? ~T{0} : 0;
}

// Two kinds of argument of a lane function that are not a plain row.
template <class T>
struct Condition {
  T mask;  ///< A predicate, as all ones or all zeros.
};
struct Shift {
  unsigned count;  ///< From the instruction's variant.
};

template <class T>
struct Source {
  Source(const Instruction& instruction, const Lanes& lanes, std::size_t index)
      : row(lanes.row<Cell<T>>(instruction.src[index])) {}
  T operator[](unsigned lane) const {
    if constexpr (std::is_floating_point_v<T>) {
      return std::bit_cast<T>(row[lane]);
    } else {
      return static_cast<T>(row[lane]);
    }
  }
  const Cell<T>* row;
};

template <class T>
struct Source<Condition<T>> {
  Source(const Instruction& instruction, const Lanes& lanes, std::size_t index)
      : mask(*lanes.row<LaneMask>(instruction.src[index])) {}
  Condition<T> operator[](unsigned lane) const { return {spread<T>(mask, lane)}; }
  LaneMask mask;
};

template <>
struct Source<Shift> {
  Source(const Instruction& instruction, const Lanes& /*lanes*/, std::size_t /*index*/)
      : count(instruction.variant & 63) {}
  Shift operator[](unsigned /*lane*/) const { return {count}; }
  unsigned count;
};

template <class T>
[[gnu::always_inline]] inline Cell<T> to_cell(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<Cell<T>>(value);
  } else {
    return static_cast<Cell<T>>(value);
  }
}

[[gnu::always_inline]] inline void write_predicate(const Instruction& instruction, Lanes& lanes,
                                                   LaneMask value) {
  LaneMask& predicate = *lanes.row<LaneMask>(instruction.dst[0]);
  predicate = (value & lanes.active) | (predicate & ~lanes.active);
}

/// The lanes for which the function is true. T is as wide as its inputs.
template <auto Function, class T, class... Sources>
[[gnu::always_inline]] inline LaneMask test_lanes(Sources... sources) {
  T mask = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    mask |= kLaneBits<T>[lane] & (Function(sources[lane]...) ? ~T{0} : 0);
  }
  return static_cast<LaneMask>(mask);
}

template <auto Function, class T, class... Sources>
[[gnu::always_inline]] inline void fill_row(T* row, const Lanes& lanes, Sources... sources) {
  const LaneMask active = lanes.active;
  if (active == kAllLanes || lanes.whole_row) {
    WARPBOX_INDEPENDENT_LANES
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      row[lane] = to_cell(Function(sources[lane]...));
    }
    return;
  }
  WARPBOX_INDEPENDENT_LANES
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const T keep = spread<T>(active, lane);
    row[lane] = (to_cell(Function(sources[lane]...)) & keep) | (row[lane] & ~keep);
  }
}

/// `Lanewise<f>::run` applies f to the instruction's sources. A `bool` result goes to a predicate,
/// and `variant` holds the lanes in which to invert it.
template <auto Function>
struct Lanewise;

template <class Result, class... Arguments, Result (*Function)(Arguments...)>
struct Lanewise<Function> {
  [[gnu::always_inline]] static void run(const Instruction& instruction, Lanes& lanes) {
    apply(instruction, lanes, std::index_sequence_for<Arguments...>{});
  }

  template <std::size_t... Index>
  [[gnu::always_inline]] static void apply(const Instruction& instruction, Lanes& lanes,
                                           std::index_sequence<Index...> /*indices*/) {
    if constexpr (std::is_same_v<Result, bool>) {
      const LaneMask mask = test_lanes<Function, std::common_type_t<Cell<Arguments>...>>(
          Source<Arguments>(instruction, lanes, Index)...);
      write_predicate(instruction, lanes, mask ^ instruction.variant);
    } else {
      fill_row<Function>(lanes.row<Cell<Result>>(instruction.dst[0]), lanes,
                         Source<Arguments>(instruction, lanes, Index)...);
    }
  }
};

}  // namespace warpbox::ptx
