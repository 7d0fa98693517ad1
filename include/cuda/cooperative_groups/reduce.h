// Reductions and prefix sums over a tile or a coalesced group, made of shuffles.
#pragma once

#include "../cooperative_groups.h"

#ifdef __CUDACC__
namespace cooperative_groups {

#define WARPBOX_OPERATION(name, formula)                                        \
  template <class Value>                                                        \
  struct name {                                                                 \
    WARPBOX_MEMBER Value operator()(Value a, Value b) const { return formula; } \
  };
WARPBOX_OPERATION(plus, a + b)
WARPBOX_OPERATION(less, b < a ? b : a)
WARPBOX_OPERATION(greater, a < b ? b : a)
WARPBOX_OPERATION(bit_and, a& b)
WARPBOX_OPERATION(bit_or, a | b)
WARPBOX_OPERATION(bit_xor, a ^ b)
#undef WARPBOX_OPERATION

template <class Group, class Value, class Operation = plus<Value>>
WARPBOX_MEMBER Value inclusive_scan(const Group& group, Value value, Operation operation = {}) {
  for (unsigned distance = 1; distance < group.size(); distance *= 2) {
    const Value earlier = group.shfl_up(value, distance);
    if (group.thread_rank() >= distance) value = operation(earlier, value);
  }
  return value;
}

/// The first thread gets `Value{}`.
template <class Group, class Value, class Operation = plus<Value>>
WARPBOX_MEMBER Value exclusive_scan(const Group& group, Value value, Operation operation = {}) {
  const Value earlier = group.shfl_up(inclusive_scan(group, value, operation), 1);
  return group.thread_rank() == 0 ? Value{} : earlier;
}

/// Every thread gets the result.
template <unsigned tile_size, class Value, class Operation>
WARPBOX_MEMBER Value reduce(const thread_block_tile<tile_size>& tile, Value value,
                            Operation operation) {
  for (unsigned bit = tile_size / 2; bit > 0; bit /= 2) {
    value = operation(value, tile.shfl_xor(value, bit));
  }
  return value;
}

template <class Value, class Operation>
WARPBOX_MEMBER Value reduce(const coalesced_group& group, Value value, Operation operation) {
  return group.shfl(inclusive_scan(group, value, operation), group.size() - 1);
}

}  // namespace cooperative_groups
#endif
