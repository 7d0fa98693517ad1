// Any bytes are either an order or a UsageError, and an order reads back from its text.
#include <warpbox/basics.h>

#include "plain/by_hand/order.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  warpbox::plain::Order order;
  try {
    order = warpbox::plain::parse_order({reinterpret_cast<const char*>(data), size});
  } catch (const warpbox::UsageError&) {
    return 0;
  }
  if (warpbox::plain::parse_order(to_string(order)) != order) __builtin_trap();
  return 0;
}
